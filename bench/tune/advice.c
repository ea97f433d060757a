#include "bench/tune/advice.h"

#include "mta/transport/packet.h"

#include <string.h>

enum { NOISY_PERCENT = 50, USUAL_MAXDEPTH = 5000, LONGEST_DELAY_US = 10000000 };

static const enum setting_id written_order[] = {SETTING_SOCKETS, SETTING_DELAY, SETTING_BLOCK,
                                                SETTING_SEND_BUFFER, SETTING_RECEIVE_BUFFER};

struct words advice_score(const struct study *study, double score)
{
    return study->order.goal == GOAL_LATENCY ? words_of_time(score) : words_of_number(score);
}

void advice_write_subject(const struct study *study, struct writer *out)
{
    const struct study_order *order = &study->order;
    if (order->is_loopback)
        write_format(out, "A channel on loopback");
    else
        write_format(out, "Channel %s, from %s to %s at %s", order->channel, study->facts.qmgr,
                     study->facts.partner, study->facts.address);
    write_format(out, ", tuned for %s with messages of %s bytes",
                 order->goal == GOAL_LATENCY ? "latency" : "throughput",
                 words_of_number((double)order->message_bytes).text);
    if (order->goal == GOAL_LATENCY)
        write_format(out, ", %s a second", words_of_number((double)order->rate).text);
    write_format(out, ".");
}

static void write_point(const struct study *study, const char *label, const struct point *point,
                        struct writer *out)
{
    struct spread spread = spread_of(&point->scores);
    write_format(out, "%s\t%s", label, advice_score(study, spread.median).text);
    if (study->order.goal == GOAL_LATENCY)
        write_format(out, " from put to confirm");
    else
        write_format(out, " messages a second");
    write_format(out, " (%s to %s), ", advice_score(study, spread.low).text,
                 advice_score(study, spread.high).text);
    if (study->order.goal == GOAL_LATENCY)
        write_format(out, "p99 %s\n", words_of_time(spread_of(&point->p99s_us).median).text);
    else
        write_format(out, "%s\n",
                     words_of_bandwidth(spread.median * (double)study->order.message_bytes).text);
}

static void write_verdict(const struct study *study, struct writer *out)
{
    double before = spread_of(&study->before.scores).median;
    double after = spread_of(&study->after.scores).median;
    write_format(out, "Verdict\t");
    if (study->after.scores.count == 0)
        write_format(out, "keep the settings: no other value won by more than the noise\n");
    else if (recipe_equal(&study->advice, &study->before.recipe))
        write_format(out,
                     "keep the settings: the others did not win again by more than the noise\n");
    else if (before > 0)
        write_format(out, "change the settings, for %.2f times the %s\n", after / before,
                     study->order.goal == GOAL_LATENCY ? "latency" : "throughput");
    else
        write_format(out, "change the settings\n");
}

void advice_write_findings(const struct study *study, struct writer *out)
{
    size_t retransmissions = 0;
    for (size_t i = 0; i < study->records.count; i++)
        retransmissions += study->records.items[i].figures.retransmissions;
    write_format(out, "Round trip\t%s\n", words_of_time((double)study->round_trip_us).text);
    write_format(out, "Bare TCP\t%s, on one socket without TLS\n",
                 words_of_bandwidth(spread_of(&study->bare.scores).median).text);
    write_format(out, "Retransmitted\t%s segments in %zu trials, %s of them in bare TCP\n",
                 words_of_number((double)retransmissions).text, study->records.count,
                 words_of_number((double)study->bare.retransmissions).text);
    write_point(study, "Before", &study->before, out);
    if (study->after.scores.count > 0)
        write_point(study, "After", &study->after, out);
    write_verdict(study, out);
}

static void note_clamp(const struct study *study, enum setting_id setting, struct writer *out)
{
    const struct sweep *sweep = &study->sweeps[setting];
    bool is_ours = setting == SETTING_SEND_BUFFER;
    for (const struct point *point = sweep->points; point < sweep->points + sweep->count; point++) {
        size_t asked = setting_value(setting, &point->recipe.tuning);
        size_t granted = setting_value(setting, &point->granted);
        if (granted >= asked)
            continue;
        write_format(out,
                     "The %s's kernel clamped a %s of %s to %s; net.core.%cmem_max is the limit.\n",
                     is_ours ? "sender" : "receiver", is_ours ? "send buffer" : "receive buffer",
                     words_of_size(asked).text, words_of_size(granted).text, is_ours ? 'w' : 'r');
        return;
    }
}

/* A real receiver grants credit for only as many whole batches as its queues have room for. */
static void note_batches(const struct study *study, struct writer *out)
{
    const struct recipe *advice = &study->advice;
    size_t filling = recipe_block_messages(advice, &study->facts);
    size_t batch_bytes =
        QM_MIN(filling, advice->batch_messages) * study->facts.message_footprint_bytes;
    size_t room = QM_MIN((WINDOW_BYTES - 1) / batch_bytes + 1, MAX_CREDIT) * advice->batch_messages;
    if (advice->batch_messages < filling)
        write_format(out, "%s ends a batch at %zu messages, or %zuK, before the block is full.\n",
                     advice->batch_messages < study->facts.most_batch_messages
                         ? "BATCHSZ"
                         : "The largest BATCHSZ that MAXUMSGS allows",
                     advice->batch_messages, batch_bytes / KIB);
    if (advice->batch_messages > study->before.recipe.batch_messages)
        write_format(out,
                     "A block is a batch, so it needs BATCHSZ(%zu) at both ends, which qm.ini "
                     "cannot set.\n",
                     advice->batch_messages);
    if (room > USUAL_MAXDEPTH && study->order.goal == GOAL_THROUGHPUT)
        write_format(out,
                     "For the credit that the trials had, the destination queues need room for "
                     "%s messages (MAXDEPTH).\n",
                     words_of_number((double)room).text);
}

static void note_noise(const struct study *study, struct writer *out)
{
    struct spread spread = spread_of(&study->before.scores);
    if (spread.high > spread.low * (100 + NOISY_PERCENT) / 100)
        write_format(out,
                     "The same settings varied by over %d%%; more --seconds and --repeats would "
                     "tell more apart.\n",
                     NOISY_PERCENT);
}

void advice_write_notes(const struct study *study, struct writer *out)
{
    note_clamp(study, SETTING_SEND_BUFFER, out);
    note_clamp(study, SETTING_RECEIVE_BUFFER, out);
    note_batches(study, out);
    note_noise(study, out);
    write_format(out, "The trials use no queue and no disk, so real messages will be slower.\n");
}

/* A longer delay is BATCHINT's, which then stays. */
static size_t advised_value(const struct study *study, enum setting_id setting)
{
    size_t value = setting_value(setting, &study->advice.tuning);
    return setting == SETTING_DELAY ? QM_MIN(value, LONGEST_DELAY_US) : value;
}

void advice_write_settings(const struct study *study, struct writer *out)
{
    write_format(out, "[socket]\n");
    for (size_t i = 0; i < QM_COUNT(written_order); i++) {
        const struct setting_facts *row = &setting_table[written_order[i]];
        write_format(out, "%s = %s\n", row->key,
                     row->text(advised_value(study, written_order[i])).text);
    }
}

static void write_alter(const struct study *study, const char *end, const char *type,
                        size_t batch_messages, struct writer *out)
{
    const char *name = study->order.is_loopback ? "name" : study->order.channel;
    bool is_plain = study->order.is_loopback ||
                    name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._")] == '\0';
    const char *quote = is_plain ? "" : "'";
    write_format(out, "* On %s\nALTER CHANNEL(%s%s%s) CHLTYPE(%s)", end, quote, name, quote, type);
    if (batch_messages < study->advice.batch_messages)
        write_format(out, " BATCHSZ(%zu)", study->advice.batch_messages);
}

static void write_attribute(const struct study *study, enum setting_id setting, struct writer *out)
{
    write_format(out, " %s(%zu)", setting_table[setting].attribute, advised_value(study, setting));
}

void advice_write_commands(const struct study *study, struct writer *out)
{
    const struct trial_facts *facts = &study->facts;
    const struct tuning *tuning = &study->advice.tuning;
    bool is_loopback = study->order.is_loopback;
    write_alter(study, is_loopback ? "the sender" : facts->qmgr, facts->is_server ? "SVR" : "SDR",
                facts->batch_messages, out);
    if (facts->batch_limit_bytes > 0 && facts->batch_limit_bytes < tuning->block_bytes)
        write_format(out, " BATCHLIM(0)");
    if (facts->batch_interval_us > tuning->delay_us)
        write_format(out, " BATCHINT(0)");
    write_format(out, " +\n     ");
    for (size_t i = 0; i < QM_COUNT(written_order); i++)
        if (written_order[i] != SETTING_RECEIVE_BUFFER)
            write_attribute(study, written_order[i], out);
    write_format(out, "\n");
    write_alter(study, is_loopback ? "the receiver" : facts->partner,
                facts->is_partner_requester ? "RQSTR" : "RCVR", facts->partner_batch_messages, out);
    write_attribute(study, SETTING_RECEIVE_BUFFER, out);
    write_format(out, "\n");
}

void advice_write(const struct study *study, struct writer *out)
{
    struct writer findings = {0};
    advice_write_subject(study, out);
    write_format(out, "\n\n");
    advice_write_findings(study, &findings);
    for (const char *line = writer_text(&findings); *line != '\0';) {
        int label = (int)strcspn(line, "\t"), length = (int)strcspn(line, "\n") + 1;
        write_format(out, "%-15.*s%.*s", label, line, length - label - 1, line + label + 1);
        line += length;
    }
    writer_free(&findings);
    write_format(out, "\n");
    advice_write_notes(study, out);
    write_format(out, "\nFor every channel, in qm.ini at both ends:\n\n");
    advice_write_settings(study, out);
    write_format(out, "\nOr for one channel, in MQSC:\n\n");
    advice_write_commands(study, out);
}
