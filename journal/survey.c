#include "journal/survey.h"

#include <inttypes.h>

struct survey {
    const struct journal_options *options;
    struct surveyor *surveyor;
    bool is_stopped;
    struct scan scan;
};

static qm_status pass_on(void *context, const struct entry *entry, struct fault *fault)
{
    struct survey *survey = context;
    qm_status status = survey->surveyor->visit(survey->surveyor->context, entry, fault);
    survey->is_stopped = status != QM_OK;
    return status;
}

static void note(const struct survey *survey, const struct fault *damage)
{
    survey->surveyor->note_damage(survey->surveyor->context, damage->text);
}

static qm_status read_segment(struct survey *survey, const struct segment *segment,
                              struct fault *fault)
{
    struct scan *scan = &survey->scan;
    qm_status status = scan_segment(segment, 0, pass_on, survey, scan, fault);
    while (status == QM_OK && scan->verdict == SCAN_DAMAGE) {
        struct scan before = *scan;
        status = scan_skip_damage(segment, scan, fault);
        if (status != QM_OK)
            break;
        fault_set(fault, QM_DAMAGED,
                  "%s is damaged after offset %zu, at entry %" PRIu64 "; entries lost: %" PRIu64,
                  segment->file.path, before.end_offset, before.next_index,
                  scan->next_index - before.next_index);
        note(survey, fault);
        status = scan_resume(segment, 0, pass_on, survey, scan, fault);
    }
    return status;
}

/* `following` is the first index of the next segment, or 0 if this is the last. */
static qm_status check_end(const struct survey *survey, const struct segment *segment,
                           uint64_t following, struct fault *fault)
{
    const struct scan *scan = &survey->scan;
    if (following == scan->next_index)
        return QM_OK;
    if (scan->verdict == SCAN_SEGMENT_FULL)
        return fault_set(fault, QM_DAMAGED, "%s/%016" PRIx64 ".segment is missing",
                         survey->options->folder, scan->next_index);
    if (following != 0)
        return fault_set(fault, QM_DAMAGED, "%s is damaged after offset %zu, at entry %" PRIu64,
                         segment->file.path, scan->end_offset, scan->next_index);
    survey->surveyor->has_torn_tail = scan->verdict == SCAN_TORN_TAIL;
    return QM_OK;
}

static qm_status open_shelf(const struct journal_options *options, struct shelf **shelf,
                            struct fault *fault)
{
    qm_status status = shelf_open(options->folder, options->segment_bytes, shelf, fault);
    if (status == QM_OK && shelf_segment_count(*shelf) == 0)
        return fault_set(fault, QM_DAMAGED, "%s holds no segment", options->folder);
    return status;
}

qm_status survey_journal(const struct journal_options *options, struct surveyor *surveyor,
                         struct fault *fault)
{
    struct survey survey = {.options = options, .surveyor = surveyor};
    struct shelf *shelf = NULL;
    qm_status status = open_shelf(options, &shelf, fault);
    size_t count = status == QM_OK ? shelf_segment_count(shelf) : 0;
    if (status != QM_OK)
        note(&survey, fault);
    for (size_t i = 0; i < count && !survey.is_stopped; i++) {
        struct segment segment;
        uint64_t following = i + 1 < count ? shelf_first_index(shelf, i + 1) : 0;
        status = segment_open(&segment, options->folder, shelf_first_index(shelf, i),
                              options->owner, fault);
        if (status == QM_OK)
            status = read_segment(&survey, &segment, fault);
        if (status == QM_OK)
            status = check_end(&survey, &segment, following, fault);
        survey.is_stopped |= status != QM_OK && status != QM_DAMAGED;
        if (status != QM_OK && !survey.is_stopped)
            note(&survey, fault);
        segment_close(&segment);
    }
    shelf_free(shelf);
    return survey.is_stopped ? status : QM_OK;
}

qm_status survey_end(const struct journal_options *options, uint64_t *first_index,
                     struct scan *scan, struct fault *fault)
{
    struct shelf *shelf = NULL;
    struct segment segment = {0};
    qm_status status = open_shelf(options, &shelf, fault);
    if (status == QM_OK) {
        *first_index = shelf_first_index(shelf, shelf_segment_count(shelf) - 1);
        status = segment_open(&segment, options->folder, *first_index, options->owner, fault);
    }
    if (status == QM_OK)
        status = scan_segment(&segment, UINT64_MAX, NULL, NULL, scan, fault);
    /* Writes that overtake a scan look like damage, but then a second look gets further. */
    if (status == QM_OK && scan->verdict == SCAN_DAMAGE) {
        struct scan again = *scan;
        status = scan_resume(&segment, UINT64_MAX, NULL, NULL, &again, fault);
        if (again.next_index > scan->next_index || again.verdict == SCAN_SEGMENT_FULL)
            scan->verdict = SCAN_CLEAN_END;
    }
    segment_close(&segment);
    shelf_free(shelf);
    return status;
}
