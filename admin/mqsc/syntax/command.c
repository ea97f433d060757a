/* Questions about a parsed command. */
#include "admin/mqsc/syntax/parser.h"
#include "admin/mqsc/syntax/words.h"
#include "base/text.h"

#include <stdlib.h>

void command_free(struct command *command)
{
    terms_free(&command->terms);
    free(command->assignments.items);
    free((void *)command->shown.items);
}

bool command_ends_script(const struct command *command)
{
    return command->def->run == NULL;
}

bool command_is_definition(const struct command *command)
{
    return command->def->attribute_use == ATTRIBUTES_SET && command->family != FAMILY_QMGR;
}

const char *command_word(const struct command *command, const char *word)
{
    for (size_t i = 2; i < command->terms.count; i++) {
        const struct term *term = &command->terms.items[i];
        if (text_equal(term->word, word))
            return term->values.count == 0 ? "" : term->values.items[0];
    }
    return NULL;
}

const struct term *command_term(const struct command *command, const char *word)
{
    for (size_t i = 2; i < command->terms.count; i++)
        if (command->terms.items[i].has_values && text_equal(command->terms.items[i].word, word))
            return &command->terms.items[i];
    return NULL;
}

bool command_shows(const struct command *command, const char *name)
{
    static const char monitored[] = "LGETDATE LGETTIME LPUTDATE LPUTTIME MSGAGE XQMSGSA";
    for (size_t i = 0; i < command->shown.count; i++)
        if (text_equal(command->shown.items[i], name) ||
            (text_equal(command->shown.items[i], "MONITOR") && words_allow(monitored, name)))
            return true;
    return command->keywords[KEYWORD_ALL] != NULL;
}
