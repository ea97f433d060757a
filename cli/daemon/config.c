#include "cli/daemon/config.h"

#include "base/text.h"
#include "cli/daemon/settings/ini_file.h"
#include "cli/daemon/settings/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static qm_status refuse_open_quote(struct reading *reading, const char *value)
{
    return fault_set(reading->fault, QM_INVALID,
                     "the quote in %s is never closed; a ; or # after a blank starts a comment, "
                     "even inside quotes",
                     value);
}

static qm_status add_script(struct reading *reading, struct span name)
{
    char *path = reading_full_path(reading, name);
    qm_status status = start_up_add(&reading->config->start_up, path, reading->fault);
    free(path);
    return status;
}

/* Commas separate the paths, and a path may be in quotes. */
static qm_status parse_scripts(struct reading *reading, const struct setting_def *def,
                               const char *value)
{
    (void)def;
    qm_status status = QM_OK;
    while (status == QM_OK && *(value += strspn(value, ", \t")) != '\0') {
        bool is_quoted = *value == '"' || *value == '\'';
        size_t length = strcspn(value + is_quoted, is_quoted ? (char[]){*value, '\0'} : ",");
        struct span name = span_of(value + is_quoted, text_field_length(value + is_quoted, length));
        if (is_quoted && value[1 + length] == '\0')
            return refuse_open_quote(reading, value);
        if (name.length > 0) /* No name would mean this file's whole folder. */
            status = add_script(reading, name);
        value += is_quoted + length;
        value += *value != '\0';
    }
    return status;
}

static qm_status parse_initiation_queues(struct reading *reading, const struct setting_def *def,
                                         const char *value)
{
    (void)def;
    return trigger_settings_list(&reading->config->trigger, value, reading->fault);
}

/* HOST:PORT, with an IPv6 address in brackets. A blank host is every address. */
static qm_status parse_address(struct reading *reading, const struct setting_def *def,
                               const char *value)
{
    struct endpoint *endpoint = (struct endpoint *)(void *)((char *)reading->config + def->offset);
    const char *colon = strrchr(value, ':');
    int64_t port = 0;
    if (colon == NULL || colon - value >= HOST_BYTES ||
        !text_to_number(colon + 1, 1, UINT16_MAX, &port))
        return fault_set(reading->fault, QM_INVALID,
                         "%s must be an address and a port, as in 127.0.0.1:5672, not '%s'",
                         def->name, value);
    size_t brackets = value[0] == '[' && colon[-1] == ']';
    text_copy(endpoint->host, (size_t)(colon - value) - 2 * brackets + 1, value + brackets);
    endpoint->port = (uint16_t)port;
    return QM_OK;
}

static qm_status parse_node(struct reading *reading, const struct setting_def *def,
                            const char *value)
{
    (void)def;
    TEXT_COPY(reading->config->replica.node, value);
    return member_name_check(value, reading->fault);
}

static qm_status parse_members(struct reading *reading, const struct setting_def *def,
                               const char *value)
{
    (void)def;
    return roster_parse(&reading->config->replica.members, value, reading->fault);
}

#define AT(member) .offset = offsetof(struct config, member)
#define TIB (MIB * MIB)

static const struct setting_def settings[] = {
    {"qmgr", "mqsc", parse_scripts, .is_list = true},
    {"qmgr", "memory", parse_size, AT(qmgr.memory_bytes), MIB, TIB},
    {"qmgr", "checkpoint", parse_size, AT(qmgr.checkpoint_bytes), 64 * KIB, TIB},
    {"qmgr", "max_connections", parse_count, AT(qmgr.max_connections), 1, 1000000},
    {"qmgr", "max_queues", parse_count, AT(qmgr.max_queues), 100, 10000000},
    {"qmgr", "quiesce", parse_duration, AT(qmgr.quiesce_us), 0, 86400 * SECOND_US},
    {"qmgr", "spin", parse_duration, AT(qmgr.spin_us), 0, SECOND_US / 100},
    {"tls", "cert", parse_path, AT(tls.certificate)},
    {"tls", "key", parse_path, AT(tls.key)},
    {"tls", "ca", parse_path, AT(tls.authorities)},
    {"tls", "crl", parse_path, AT(tls.revocations)},
    {"socket", "count", parse_count, AT(socket.sockets), 1, MAX_SOCKETS},
    {"socket", "delay", parse_duration, AT(socket.delay_us), 0, 10 * SECOND_US},
    {"socket", "block_size", parse_size, AT(socket.block_bytes), KIB, 8 * MIB},
    {"socket", "send_buffer", parse_size, AT(socket.send_buffer_bytes), 0, 512 * MIB},
    {"socket", "receive_buffer", parse_size, AT(socket.receive_buffer_bytes), 0, 512 * MIB},
    {"amqp", "listen", parse_address, AT(amqp.clear)},
    {"amqp", "tls_listen", parse_address, AT(amqp.secure)},
    {"amqp", "allow_clear_text", parse_switch, AT(amqp.allows_clear_text)},
    {"amqp", "max_correlations", parse_count, AT(qmgr.max_correlations), 2, 100000000},
    {"amqp", "correlation_life", parse_duration, AT(qmgr.correlation_life_us), SECOND_US,
     365 * (86400 * SECOND_US)},
    {"console", "listen", parse_address, AT(console.listen)},
    {"console", "cert", parse_path, AT(console.certificate)},
    {"console", "key", parse_path, AT(console.key)},
    {"console", "timeout", parse_duration, AT(console.timeout_us), SECOND_US, 600 * SECOND_US},
    {"console", "session", parse_duration, AT(console.session_us), SECOND_US, 43200 * SECOND_US},
    {"replica", "node", .parse = parse_node},
    {"replica", "members", parse_members, .is_list = true},
    {"replica", "secret", parse_path, AT(replica.secret)},
    {"replica", "election", parse_duration, AT(replica.election_us), SECOND_US / 10,
     60 * SECOND_US},
    {"replica", "history", parse_size, AT(replica.history_bytes), 0, TIB},
    {"log", "format", parse_switch, AT(log.is_json), .words = {"text", "json"}},
    {"log", "file", parse_path, AT(log.path)},
    {"log", "max_size", parse_size, AT(log.max_bytes), 4 * KIB, TIB},
    {"log", "keep", parse_count, AT(log.keep), 0, 1000},
    {"trigger", "monitor", parse_switch, AT(trigger.has_monitor), .words = {"off", "on"}},
    {"trigger", "queues", parse_initiation_queues, .is_list = true},
    {"trigger", "max_running", parse_count, AT(trigger.max_running), 1, 10000},
};

struct progress {
    struct reading reading;
    bool is_seen[QM_COUNT(settings)];
};

static qm_status refuse_setting(struct ini_entry *entry, struct fault *fault)
{
    struct suggestion section = {0}, name = {0};
    const struct setting_def *elsewhere = NULL;
    for (const struct setting_def *def = settings; def < settings + QM_COUNT(settings); def++) {
        text_suggest(&section, entry->section, def->section);
        if (strcasecmp(entry->section, def->section) == 0)
            text_suggest(&name, entry->name, def->name);
        if (elsewhere == NULL && strcasecmp(entry->name, def->name) == 0)
            elsewhere = def;
    }
    if (entry->section[0] == '\0')
        return fault_set(fault, QM_INVALID, "%s must come after a section, such as [%s]",
                         entry->name, (elsewhere == NULL ? settings : elsewhere)->section);
    bool is_known_section = section.best != NULL && section.distance == 0;
    const char *best = is_known_section ? name.best : section.best;
    char hint[64] = "";
    if (best != NULL)
        snprintf(hint, sizeof hint, "; did you mean %s?", best);
    else if (elsewhere != NULL)
        snprintf(hint, sizeof hint, "; %s belongs in [%s]", elsewhere->name, elsewhere->section);
    if (is_known_section)
        return fault_set(fault, QM_INVALID, "[%s] has no setting %s%s", entry->section, entry->name,
                         hint);
    entry->blamed = INI_SECTION;
    return fault_set(fault, QM_INVALID, "this ferry has no section [%s]%s", entry->section, hint);
}

static qm_status parse_unquoted(struct reading *reading, const struct setting_def *def,
                                const char *value)
{
    size_t length = strlen(value);
    size_t quotes = value[0] == '"' || value[0] == '\'';
    if (quotes > 0 && (length < 2 || value[length - 1] != value[0]))
        return refuse_open_quote(reading, value);
    char *bare = memory_copy(value + quotes, length - 2 * quotes);
    qm_status status = def->parse(reading, def, bare);
    free(bare);
    return status;
}

static qm_status apply_setting(void *context, struct ini_entry *entry, struct fault *fault)
{
    struct progress *progress = context;
    for (size_t i = 0; i < QM_COUNT(settings); i++) {
        const struct setting_def *def = &settings[i];
        if (strcasecmp(def->section, entry->section) != 0 ||
            strcasecmp(def->name, entry->name) != 0)
            continue;
        if (progress->is_seen[i] && !def->is_list)
            return fault_set(fault, QM_INVALID, "%s is set twice", def->name);
        progress->is_seen[i] = true;
        progress->reading.config->replica.is_given |= text_equal(def->section, "replica");
        entry->blamed = INI_VALUE;
        return (def->is_list ? def->parse : parse_unquoted)(&progress->reading, def, entry->value);
    }
    if (!entry->is_stanza)
        return refuse_setting(entry, fault);
    return fault_set(fault, QM_INVALID,
                     "'%s:' looks like a stanza of IBM MQ's qm.ini, whose settings ferry does not "
                     "share. Move this file aside, as ferry needs none, or write one with sections "
                     "such as [qmgr] and [log], as docs/commands.md shows. Listeners and channels "
                     "are defined in MQSC",
                     entry->name);
}

struct config config_default(void)
{
    struct config config = {.qmgr = qmgr_default_settings(),
                            .socket = tuning_default(),
                            .console = console_default_settings(),
                            .replica = replica_default_settings(),
                            .trigger = trigger_default_settings()};
    config.log = (struct log_settings){.max_bytes = 32 * MIB, .keep = 3};
    const char *log_path = getenv("FERRY_LOG_FILE");
    if (log_path != NULL)
        TEXT_COPY(config.log.path, log_path);
    return config;
}

qm_status config_read(struct config *config, const char *path, struct fault *fault)
{
    struct progress progress = {.reading = {config, path, fault}};
    qm_status status = ini_file_read(path, apply_setting, &progress, fault);
    if (status == QM_OK && (status = replica_settings_check(&config->replica, fault)) != QM_OK)
        fault_prefix(fault, "%s", path);
    if (status == QM_OK && (status = console_settings_check(&config->console, fault)) != QM_OK)
        fault_prefix(fault, "%s", path);
    config->qmgr.is_member = config->replica.is_given;
    return status == QM_OK ? amqp_check_settings(&config->amqp, fault) : status;
}

void config_free(struct config *config)
{
    start_up_free(&config->start_up);
    trigger_settings_free(&config->trigger);
}
