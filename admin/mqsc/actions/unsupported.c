#include "admin/mqsc/actions/unsupported.h"

#include "admin/mqsc/commands.h"

const char *const cluster_words[] = {"ACTION(FORCEREMOVE)",
                                     "ALL",
                                     "CHANNEL()",
                                     "CLUSNL()",
                                     "CLUSTER()",
                                     "MODE(QUIESCE FORCE)",
                                     "QMID()",
                                     "QMNAME()",
                                     "QUEUES(YES NO)",
                                     "REPOS(YES NO)",
                                     "WHERE()",
                                     NULL};

const char *command_refusal(const struct command *command)
{
    if (command->def->run != run_unsupported)
        return command->def->attribute_use == ATTRIBUTES_SET && command->kind != KIND_COUNT
                   ? kind_refusal(command->kind, command->name)
                   : NULL;
    return NO_CLUSTERS;
}

enum outcome run_unsupported(struct execution *execution, const struct command *command)
{
    return report_failure(execution, 8425, "%s", command_refusal(command));
}
