/* survey - reads every intact entry of a journal, past any damage, and says what is wrong. */
#ifndef JOURNAL_SURVEY_H
#define JOURNAL_SURVEY_H

#include "journal/journal.h"

struct surveyor {
    entry_visitor *visit; /* A failure ends the survey. */
    void (*note_damage)(void *context, const char *text);
    void *context;
    bool has_torn_tail; /* Set by the survey. */
};

/* Nobody may be writing the journal. */
QM_MUST_USE qm_status survey_journal(const struct journal_options *options,
                                     struct surveyor *surveyor, struct fault *fault);

/* Where the entries of the last segment end for now, even while it is being written. */
QM_MUST_USE qm_status survey_end(const struct journal_options *options, uint64_t *first_index,
                                 struct scan *scan, struct fault *fault);

#endif
