/* mqi - the protocol between the MQI library and a queue manager.
 * A request marked -> is answered by an MQI_REPLY: a reason code (signed), its cause in words
 * (text), and then, unless the call failed, the fields after the arrow. Only one is outstanding at
 * a time. Fixed fields travel as the structures below, through their layouts. */
#ifndef WIRE_MQI_H
#define WIRE_MQI_H

#include "message/layout.h"

#include <cmqc.h>

#define MQI_MAGIC "FERRYMQI"
enum { MQI_MAGIC_BYTES = 8, MQI_VERSION = 1, MQI_MAX_SELECTORS = 256, MQI_MAX_GETS = 4096 };

/* The most that one reply carries of messages read ahead. */
#define MQI_READ_AHEAD_BYTES (256 * KIB)

/* For reconnectable programs: how often one that waits hears a heartbeat, and how long the outcome
 * of its last call is kept. */
enum { MQI_REASSURANCE_MS = 250, MQI_OUTCOME_LIFE_MS = 4 * 60 * 60 * 1000 };

/* The reason of a get that MQI_CANCEL ended. No program sees it. */
#define MQI_CANCELLED MQRC_XWAIT_CANCELED

enum mqi_frame {
    MQI_REPLY = 1,
    MQI_CONNECT,    /* magic, version (2), mqi_connect -> mqi_connected */
    MQI_DISCONNECT, /* -> Commits. */
    MQI_OPEN,       /* mqi_open, selection (span) -> mqi_opened, and its policy if it has one */
    MQI_CLOSE,      /* mqi_close -> */
    MQI_PUT,        /* mqi_put, descriptor, properties (span), body -> receipt, mqi_names.
                     * With MQPMO_ASYNC_RESPONSE there is no reply. */
    MQI_PUT1,       /* mqi_open, and then as MQI_PUT */
    MQI_GET,        /* count, that many mqi_get -> which one finished (even if it failed), then for
                     * its message and each read ahead: mqi_got, descriptor, properties, data (spans) */
    MQI_COMMIT,     /* perhaps the mqi_get of a handle that reads ahead -> more messages for it */
    MQI_BACK_OUT,   /* -> */
    MQI_INQUIRE,    /* handle, count, selectors -> count, integers, characters */
    MQI_SERVICE,    /* name (text), request -> outcome (signed), answer */
    MQI_SET,        /* handle, count, selectors, count, integers, characters -> */
    MQI_STATUS,     /* -> mqi_status, about the puts that had no reply */
    MQI_PROBE,      /* -> whether the queue manager is quiescing, and 1 if a unit of work is open */
    MQI_TAKE,       /* handle: the program now has the oldest message read ahead */
    MQI_RELEASE,    /* handle: the program will have none of them */
    MQI_CANCEL,     /* Ends the outstanding MQI_GET, if it has not ended. */
    MQI_HEARTBEAT,  /* Either way, at any time. */
    MQI_POLICY, /* mqi_open, with put options -> the policy that such an MQI_PUT1 is under, if any
                 */
    MQI_SETTLE, /* handle, mqi_verdict (1), cause (text) -> 1 if a rejected message is out of the
                   way */
    MQI_SLATE,  /* Once, from a local program. The answer is no frame: see slate.h. */
    MQI_SUBSCRIBE, /* mqi_subscription -> mqi_subscribed */
    MQI_RETAINED,  /* handle, options -> the number of retained publications that were put */

    /* Only in a session. There, MQI_CONNECT's reply ends with the last outcome (span): generation
     * (signed), the request's number, and its reply. Requests are numbered from the login, leaving
     * out MQI_CANCEL and MQI_HEARTBEAT. MQI_GET's has, after which one finished, 1 if the program
     * may have the message only after MQI_CONFIRM. */
    MQI_CONFIRM,  /* -> Commits a get outside syncpoint. */
    MQI_RENUMBER, /* handle, or MQHO_NONE for one whose object has gone; its new number */
    MQI_DOOM,     /* Part of the unit of work was lost with an earlier connection. */
    MQI_FAREWELL, /* To the program, as its connection is ended: it is not to come back. */
    MQI_FRAME_LIMIT,
};

/* On a protected queue MQI_GET only offers a message, as it is stored. The library then decides. */
enum mqi_verdict { MQI_ACCEPT, MQI_LEAVE, MQI_REJECT };

/* The connections of one reconnectable MQCONNX. Zeroed for any other. */
struct mqi_session {
    MQBYTE16 key;      /* Random, and known to the two ends alone. */
    MQLONG generation; /* Rises with each greeting. */
    MQHOBJ last_handle;
    MQLONG wants_reassurance;
};

struct mqi_connect {
    MQCHAR48 qmgr;
    MQCHAR28 application;
    MQLONG has_password;
    MQCHAR64 password_user;
    MQLONG password_bytes;
    MQBYTE password[MQ_CSP_PASSWORD_LENGTH];

    /* Only from a remote client. */
    MQCHAR20 channel;
    MQCHAR64 user;
    MQLONG heartbeat_seconds;

    struct mqi_session session;
};

struct mqi_connected {
    MQCHAR48 qmgr;
    MQBYTE24 connection_id;
    MQBYTE24 first_message_id; /* The library counts on from it, for puts that have no reply. */
    MQLONG ccsid;
    MQLONG heartbeat_seconds;
    MQLONG max_message_bytes;
    MQLONG has_policies;
    MQBYTE16 qmgr_id;
};

struct mqi_names {
    MQCHAR48 queue;
    MQCHAR48 qmgr;
};

struct mqi_open {
    MQLONG object_type;
    MQLONG options;
    struct mqi_names names;
    MQCHAR48 dynamic_name;
    MQCHAR12 alternate_user;
    struct span
        topic; /* Travels only with MQOT_TOPIC. A put's reply then ends with the whole string. */
};

struct mqi_opened {
    MQHOBJ handle;
    struct mqi_names resolved;
    MQLONG
    dynamic_type; /* The MQQDT_* of a queue that was made, with the resolved names; else 0. */
    MQLONG puts_asynchronously;
    MQLONG reads_ahead;
    MQLONG is_topic;   /* Perhaps through an alias. */
    struct span topic; /* Follows the layout if it is one. It lasts only until the next reply. */
};

struct mqi_close {
    MQHOBJ handle;
    MQLONG options;
};

struct mqi_put {
    MQHOBJ handle;
    MQLONG options;
    MQHOBJ context;
};

struct mqi_get {
    MQHOBJ handle;
    MQLONG options;
    MQLONG wait_ms;
    MQLONG buffer_bytes;
    MQLONG descriptor_version;
    MQLONG has_message_handle;
    MQLONG read_ahead; /* How many more messages may come with it. */
    MQLONG match_options, sequence, offset;
    MQBYTE24 message_id, correlation_id, group_id;
    MQBYTE16 token;
};

struct mqi_got {
    MQLONG data_length;
    MQBYTE16 token;
    MQLONG property_form; /* For a message that is only offered. */
};

struct mqi_status {
    MQLONG reason; /* Of the first that did not simply succeed. */
    MQLONG successes, warnings, failures;
    MQLONG open_options;
    struct mqi_names names, resolved;
};

extern const struct layout mqi_connect_layout, mqi_connected_layout, mqi_names_layout,
    mqi_opened_layout, mqi_close_layout, mqi_put_layout, mqi_get_layout, mqi_got_layout,
    mqi_status_layout;

/* The fields of an MQMD that a put gives back: the ids, the context and the place in a group. */
extern const struct layout mqi_receipt_layout;

void mqi_encode_open(const struct mqi_open *open, struct writer *out);
void mqi_decode_open(struct reader *in, struct mqi_open *out);
void mqi_decode_opened(struct reader *in, struct mqi_opened *out);

QM_MUST_USE qm_status mqi_decode_connect(struct span body, struct mqi_connect *out);

/* How long a peer may be silent, given the agreed interval. */
int64_t mqi_patience_ms(MQLONG heartbeat_seconds);

#endif
