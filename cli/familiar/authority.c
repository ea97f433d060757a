#include "cli/familiar/authority.h"

#include "base/text.h"
#include "security/authority/profile.h"

#include <string.h>

bool authority_take_holder(const struct given_option *option, struct grant *grant)
{
    if (!option_is(option, "p") && !option_is(option, "g"))
        return false;
    grant->is_group = option_is(option, "g");
    TEXT_COPY(grant->holder, option->value);
    return true;
}

static int refuse_with(int exit_status, const char *cause)
{
    complain("%s", cause);
    return exit_status;
}

static int check_holders(const struct arguments *arguments, struct grant *grant)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *option = &arguments->options.items[i];
        if (authority_take_holder(option, grant) && !principal_name_is_valid(option->value) &&
            (grant->is_group || !principal_names_partner(option->value)))
            return refuse_with(EXIT_BAD_ARGUMENTS, "a user's or group's name has " PRINCIPAL_RULE);
    }
    return grant->holder[0] != '\0'
               ? EXIT_DONE
               : refuse_with(EXIT_NO_ENTITY, "name a user with -p, or a group with -g");
}

int authority_read_options(const struct arguments *arguments, struct grant *out)
{
    const char *profile = option_text(arguments, "n", "");
    struct fault fault;
    *out = (struct grant){.type = object_type_named(option_text(arguments, "t", ""))};
    if (out->type == OBJTYPE_COUNT)
        return refuse_with(option_given(arguments, "t") ? EXIT_BAD_OBJECT_TYPE
                                                        : EXIT_NO_OBJECT_TYPE,
                           "-t must be authinfo, channel, clntconn, comminfo, listener, namelist, "
                           "process, qmgr, queue, rqmname, service or topic");
    if (out->type != OBJTYPE_QMGR && profile[0] == '\0')
        return refuse_with(EXIT_NO_OBJECT_NAME, "name an object or a generic profile with -n");
    if (out->type != OBJTYPE_QMGR && profile_check(profile, &fault) != QM_OK)
        return refuse_with(EXIT_BAD_ARGUMENTS, fault.text);
    TEXT_COPY(out->profile, out->type == OBJTYPE_QMGR ? PROFILE_OF_QMGR : profile);
    return check_holders(arguments, out);
}

int authority_run(struct attachment *attachment, const char *command, struct writer *answer)
{
    if (familiar_mqsc(attachment, answer, "%s", command))
        return EXIT_DONE;
    fputs(writer_text(answer), stderr);
    if (text_starts_with(writer_text(answer), "AMQ8459"))
        return EXIT_NO_SUCH_PROFILE;
    return text_starts_with(writer_text(answer), "AMQ8135") ? EXIT_NOT_AUTHORIZED : EXIT_UNEXPECTED;
}
