/* /metrics. The format wants each metric's samples together, so the queues are first read into a
 * table, in slices, and that is then written out in slices as the caller takes them. */
#include "admin/console/monitoring/exposition.h"
#include "admin/console/monitoring/monitoring.h"
#include "admin/console/monitoring/vitals.h"
#include "admin/watch/tour.h"
#include "base/text.h"
#include "qmgr/client/open/dynamic.h"

#include <stdlib.h>

enum { MAX_SCRAPES = 4, SLICE_SAMPLES = 2048 };

/* In the order of a row's values. */
static const struct metric queue_metrics[] = {
    {"queue_depth", "Messages on the queue: its CURDEPTH.", false},
    {"queue_max_depth", "Its MAXDEPTH.", false},
    {"queue_oldest_age_seconds", "How long its oldest message has been there.", true},
    {"queue_uncommitted", "Puts and gets in open units of work.", false},
    {"queue_readers", "Handles that are open for input.", false},
    {"queue_writers", "Handles that are open for output.", false},
    {"queue_puts_total", "Messages that have been put and committed.", false},
    {"queue_gets_total", "Messages that have left it for good, expired ones included.", false},
};

struct row {
    char name[NAME_BYTES];
    uint64_t values[QM_COUNT(queue_metrics)];
};

struct scrape {
    struct web_request *request;
    struct tour tour;
    struct writer vitals;
    ARRAY(struct row) rows;
    size_t next_metric, next_row;
};

/* Each temporary queue has a name of its own, and would leave series behind for ever. */
static void add_row(struct tour *tour, struct object *object)
{
    const struct queue *queue = object->queue;
    if (queue == NULL || dynamic_is_temporary(object))
        return;
    struct row *row = ARRAY_ADD(&QM_OWNER(tour, struct scrape, tour)->rows);
    *row = (struct row){.values = {queue->depth, (uint64_t)object_number(object, ATTR_MAXDEPTH),
                                   (uint64_t)queue_oldest_age_ms(queue), queue->uncommitted,
                                   queue->input_handles, queue->output_handles, queue->traffic.puts,
                                   queue->traffic.gets}};
    TEXT_COPY(row->name, object->name);
}

static bool produce(void *work, struct writer *part)
{
    struct scrape *scrape = work;
    if (scrape->vitals.length > 0) {
        *part = scrape->vitals;
        scrape->vitals = (struct writer){0};
        return scrape->rows.count > 0;
    }
    const struct metric *metric = &queue_metrics[scrape->next_metric];
    size_t end = QM_MIN(scrape->next_row + SLICE_SAMPLES, scrape->rows.count);
    if (scrape->next_row == 0)
        expose_heading(metric, part);
    for (; scrape->next_row < end; scrape->next_row++) {
        const struct row *row = &scrape->rows.items[scrape->next_row];
        expose_sample(metric, LABELS("queue", row->name), row->values[scrape->next_metric], part);
    }
    if (end == scrape->rows.count) {
        scrape->next_metric++;
        scrape->next_row = 0;
    }
    return scrape->next_metric < QM_COUNT(queue_metrics);
}

static void on_toured(struct tour *tour)
{
    struct scrape *scrape = QM_OWNER(tour, struct scrape, tour);
    vitals_expose(scrape->request->console, tour->viewer, &scrape->vitals);
    web_stream(scrape->request, EXPOSITION_TYPE, produce);
}

static void free_scrape(void *work)
{
    struct scrape *scrape = work;
    scrape->request->console->scrapes--;
    tour_cancel(&scrape->tour);
    writer_free(&scrape->vitals);
    free(scrape->rows.items);
    free(scrape);
}

void monitoring_metrics(struct web_request *request)
{
    struct console *console = request->console;
    struct tour tour = {
        .qmgr = console->qmgr, .viewer = request->client, .visit = add_row, .finished = on_toured};
    struct fault fault;
    if (!web_may_display_qmgr(request))
        return;
    if (paging_read(request->parameters, &tour.paging, &fault) != QM_OK) {
        web_refuse(request, STATUS_BAD_REQUEST, "%s", fault.text);
        return;
    }
    if (console->scrapes == MAX_SCRAPES) {
        web_refuse(request, STATUS_UNAVAILABLE, "%d scrapes are under way already", MAX_SCRAPES);
        return;
    }
    struct scrape *scrape = NEW(struct scrape);
    *scrape = (struct scrape){.request = request, .tour = tour};
    request->work = scrape;
    request->free_work = free_scrape;
    console->scrapes++;
    if (console->admin == NULL) /* The active member speaks for the queues. */
        on_toured(&scrape->tour);
    else
        tour_start(&scrape->tour);
}
