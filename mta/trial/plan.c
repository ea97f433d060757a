#include "mta/trial/plan.h"

#include "mta/transport/packet.h"

#define PLANNED(member, minimum, maximum)                              \
    {                                                                  \
#member, offsetof(struct trial_plan, member), minimum, maximum \
    }

static const struct planned {
    const char *name;
    size_t offset, minimum, maximum;
} planned[] = {
    PLANNED(is_bare, 0, 1),
    PLANNED(tuning.sockets, 1, MAX_SOCKETS),
    PLANNED(tuning.delay_us, 0, SIZE_MAX / 2),
    PLANNED(tuning.block_bytes, KIB, WINDOW_BYTES),
    PLANNED(tuning.send_buffer_bytes, 0, TRIAL_MAX_BUFFER_BYTES),
    PLANNED(tuning.receive_buffer_bytes, 0, TRIAL_MAX_BUFFER_BYTES),
    PLANNED(batch_messages, 1, MAX_BATCH_MESSAGES),
    PLANNED(message_bytes, 1, TRIAL_MAX_MESSAGE_BYTES),
    PLANNED(rate, 0, TRIAL_MAX_RATE),
    PLANNED(warm_up_ms, 0, TRIAL_MAX_PHASE_MS),
    PLANNED(measure_ms, 1, TRIAL_MAX_PHASE_MS),
};

#define FACT(member) offsetof(struct trial_result, facts.member)
#define FIGURE(member) offsetof(struct trial_result, figures.member)

static const size_t found[] = {
    FACT(is_server),
    FACT(is_partner_requester),
    FACT(tuning.sockets),
    FACT(tuning.delay_us),
    FACT(tuning.block_bytes),
    FACT(tuning.send_buffer_bytes),
    FACT(tuning.receive_buffer_bytes),
    FACT(batch_messages),
    FACT(partner_batch_messages),
    FACT(most_batch_messages),
    FACT(batch_limit_bytes),
    FACT(batch_interval_us),
    FACT(message_footprint_bytes),
    FIGURE(elapsed_us),
    FIGURE(bytes),
    FIGURE(messages),
    FIGURE(batches),
    FIGURE(median_us),
    FIGURE(p99_us),
    FIGURE(round_trip_us),
    FIGURE(retransmissions),
    FIGURE(send_buffer_bytes),
    FIGURE(receive_buffer_bytes),
};

static size_t *number_at(const void *record, size_t offset)
{
    return (size_t *)(void *)((char *)record + offset);
}

void trial_plan_encode(const struct trial_plan *plan, struct writer *out)
{
    write_text(out, plan->channel);
    for (size_t i = 0; i < QM_COUNT(planned); i++)
        write_number(out, *number_at(plan, planned[i].offset));
}

qm_status trial_plan_decode(struct span bytes, struct trial_plan *plan, struct fault *fault)
{
    struct reader in = reader_of(bytes);
    *plan = (struct trial_plan){0};
    READ_TEXT(&in, plan->channel);
    for (const struct planned *each = planned; each < planned + QM_COUNT(planned); each++) {
        size_t number = *number_at(plan, each->offset) = read_number(&in);
        if (!in.failed && (number < each->minimum || number > each->maximum))
            return fault_set(fault, QM_INVALID, "a trial's %s must be from %zu to %zu", each->name,
                             each->minimum, each->maximum);
    }
    if (!read_finished(&in) || !name_is_valid(plan->channel, CHANNEL_NAME_LENGTH))
        return fault_set(fault, QM_MALFORMED, "the plan of the trial is malformed");
    return QM_OK;
}

void trial_result_encode(const struct trial_result *result, struct writer *out)
{
    write_text(out, result->facts.qmgr);
    write_text(out, result->facts.partner);
    write_text(out, result->facts.address);
    for (size_t i = 0; i < QM_COUNT(found); i++)
        write_number(out, *number_at(result, found[i]));
}

qm_status trial_result_decode(struct span bytes, struct trial_result *result, struct fault *fault)
{
    struct reader in = reader_of(bytes);
    *result = (struct trial_result){0};
    READ_TEXT(&in, result->facts.qmgr);
    READ_TEXT(&in, result->facts.partner);
    READ_TEXT(&in, result->facts.address);
    for (size_t i = 0; i < QM_COUNT(found); i++)
        *number_at(result, found[i]) = read_number(&in);
    if (!read_finished(&in) || result->facts.message_footprint_bytes == 0)
        return fault_set(fault, QM_MALFORMED, "the result of the trial is malformed");
    return QM_OK;
}
