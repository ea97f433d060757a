#include "replica/control/overview.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "replica/copy/borrowing.h"

#include <jansson.h>
#include <unistd.h>

static const char *const standing_names[STANDING_LIMIT] = {
    [STANDING_EMPTY] = "waiting",   [STANDING_ALONE] = "waiting", [STANDING_COPYING] = "copying",
    [STANDING_STANDBY] = "standby", [STANDING_ACTIVE] = "active",
};

const char *overview_active_name(struct replica *replica)
{
    if (replica_report(replica).standing == STANDING_ACTIVE)
        return replica->settings.node;
    const struct fellow *leader =
        replica->consensus == NULL ? NULL
                                   : fellow_with_id(replica, consensus_leader(replica->consensus));
    return leader != NULL && leader->report.standing == STANDING_ACTIVE ? leader->peer->seat.name
                                                                        : "";
}

static const char *role_name(const struct report *report, const struct seat *seat)
{
    if (report->standing == STANDING_STANDBY && seat != NULL && !seat->is_voter && seat->id != 0)
        return "catching up";
    return standing_names[report->standing];
}

static json_t *json_printable(const char *text)
{
    struct fault copy;
    TEXT_COPY(copy.text, text);
    text_make_printable(copy.text);
    return json_string(copy.text);
}

static const char *problem_of(const struct replica *replica, const struct peer *peer)
{
    const struct fellow *fellow = &replica->fellows[peer->position];
    if (replica->consensus == NULL || !fellow->is_present || fellow_is_of_group(fellow))
        return peer->problem.text;
    if (fellow->report.standing == STANDING_ALONE)
        return "it has data of its own";
    return fellow->report.standing >= STANDING_STANDBY ? "it belongs to another group" : "";
}

static json_t *describe_member(struct replica *replica, const struct seat *seat,
                               uint64_t commit_index)
{
    struct report own = replica_report(replica);
    const struct peer *peer = mesh_find(&replica->mesh, seat->name);
    const struct fellow *fellow = peer == NULL ? NULL : &replica->fellows[peer->position];
    bool is_self = text_equal(seat->name, replica->settings.node);
    bool is_known = is_self || (peer != NULL && peer->heard_ms != 0);
    const struct report *report = fellow == NULL ? &own : &fellow->report;
    json_int_t lag = (json_int_t)(commit_index - QM_MIN(commit_index, report->applied_index));
    json_int_t silence_ms = peer == NULL ? 0 : clock_steady_ms() - peer->heard_ms;
    char address[SEAT_ADDRESS_BYTES];
    return json_pack(
        "{ss so ss sb so so so}", "name", seat->name, "address",
        json_printable(seat_address(
            peer == NULL || peer->seat.address.port == 0 ? seat : &peer->seat, address)),
        "role",
        is_self || (fellow != NULL && fellow->is_present) ? role_name(report, seat) : "unreachable",
        "votes", seat->is_voter, "lag", is_known ? json_integer(lag) : json_null(),
        "last_contact_ms", is_known ? json_integer(silence_ms) : json_null(), "problem",
        json_printable(peer == NULL ? "" : problem_of(replica, peer)));
}

char *overview_json(struct replica *replica)
{
    const struct roster *roster = replica_roster(replica);
    struct report own = replica_report(replica);
    uint64_t commit_index =
        replica->consensus == NULL
            ? 0
            : QM_MAX(own.applied_index, consensus_commit_index(replica->consensus));
    json_t *members = json_array();
    for (size_t i = 0; i < roster->count; i++)
        json_array_append_new(members, describe_member(replica, &roster->seats[i], commit_index));
    json_t *status = json_pack(
        "{ss si ss ss ss sI sI sI so so}", "name", replica->qmgr->name, "process", (int)getpid(),
        "node", replica->settings.node, "role",
        role_name(&own, roster_find(roster, replica->settings.node)), "active",
        overview_active_name(replica), "term", (json_int_t)replica->ballot.term, "committed",
        (json_int_t)commit_index, "copied_bytes", (json_int_t)borrowing_bytes(replica->borrowing),
        "problem", json_printable(replica->hindrance.text), "members", members);
    char *text = json_dumps(status, 0);
    json_decref(status);
    if (text == NULL)
        qm_fatal("out of memory for the status");
    return text;
}
