#include "bench/tune/report.h"

#include <string.h>

static void write_field(const char *text, struct writer *out)
{
    bool is_formula = text[0] != '\0' && strchr("=+-@\t\r", text[0]) != NULL;
    write_format(out, "\"%s", is_formula ? "'" : "");
    for (; *text != '\0'; text++)
        write_format(out, "%s%c", *text == '"' ? "\"" : "", *text);
    write_format(out, "\",");
}

/* What was not measured is left empty. */
static void write_row(const struct study *study, const struct trial_record *record,
                      struct writer *out)
{
    const struct trial_plan *plan = &record->plan;
    const struct trial_figures *figures = &record->figures;
    write_field(study->order.channel, out);
    write_field(study->facts.partner, out);
    write_format(out, "%s,%zu,%.3f,%.0f,%zu,", record->stage, record->repeat,
                 (double)figures->elapsed_us / 1e6, figures_a_second(figures, figures->bytes),
                 figures->retransmissions);
    if (plan->is_bare) {
        write_format(out, "%zu,,,,,,,,,,,,,\r\n", figures->round_trip_us);
        return;
    }
    write_format(out, ",%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu,%.0f,%.1f,", plan->tuning.sockets,
                 plan->tuning.delay_us, plan->tuning.block_bytes, plan->batch_messages,
                 plan->tuning.send_buffer_bytes, figures->send_buffer_bytes,
                 plan->tuning.receive_buffer_bytes, figures->receive_buffer_bytes,
                 plan->message_bytes, figures_a_second(figures, figures->messages),
                 (double)figures->messages / (double)QM_MAX(figures->batches, 1));
    if (plan->rate > 0)
        write_format(out, "%zu,%zu\r\n", figures->median_us, figures->p99_us);
    else
        write_format(out, ",\r\n");
}

void report_write_csv(const struct study *study, struct writer *out)
{
    write_format(out, "channel,partner,stage,repeat,seconds,bytes_per_second,retransmissions,"
                      "round_trip_us,sockets,delay_us,block_size,batchsz,send_buffer,"
                      "send_buffer_granted,receive_buffer,receive_buffer_granted,message_bytes,"
                      "messages_per_second,messages_per_batch,median_us,p99_us\r\n");
    for (size_t i = 0; i < study->records.count; i++)
        write_row(study, &study->records.items[i], out);
}
