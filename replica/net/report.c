#include "replica/net/report.h"

void report_encode(const struct report *report, struct writer *out)
{
    write_u64(out, report->id);
    write_bytes(out, report->group, UUID_BYTES);
    write_number(out, report->standing);
    write_number(out, report->applied_index);
    write_u64(out, report->listed_digest);
}

bool report_decode(struct span bytes, struct report *report)
{
    struct reader in = reader_of(bytes);
    report->id = read_u64(&in);
    read_bytes(&in, report->group, UUID_BYTES);
    report->standing = (enum standing)read_number_up_to(&in, STANDING_LIMIT - 1);
    report->applied_index = read_number_up_to(&in, INT64_MAX);
    report->listed_digest = read_u64(&in);
    return read_finished(&in) && report->id != 0;
}
