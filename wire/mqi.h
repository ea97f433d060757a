/* mqi - the protocol between the MQI library and a queue manager.
 * A program sends one request and waits for its MQI_REPLY: a reason code (signed), its cause in
 * words (text), and then, unless the call failed, the fields listed after the arrow.
 * Fixed fields travel as the structures below, through their layouts. */
#ifndef WIRE_MQI_H
#define WIRE_MQI_H

#include "message/layout.h"

#include <cmqc.h>

#define MQI_MAGIC "FERRYMQI"
enum { MQI_MAGIC_BYTES = 8, MQI_VERSION = 1, MQI_MAX_SELECTORS = 256 };

enum mqi_frame {
    MQI_REPLY = 1,
    MQI_CONNECT,    /* magic, version (2), mqi_connect -> mqi_connected */
    MQI_DISCONNECT, /* Commits. */
    MQI_OPEN,       /* mqi_open -> mqi_opened */
    MQI_CLOSE,      /* mqi_close */
    MQI_PUT,        /* mqi_put, descriptor, body -> receipt, mqi_names */
    MQI_PUT1,       /* mqi_open, and then as MQI_PUT */
    MQI_GET,        /* mqi_get, descriptor -> mqi_got, descriptor, as much body as was asked for */
    MQI_COMMIT,
    MQI_BACK_OUT,
    MQI_INQUIRE, /* handle, count, selectors -> count, integers, characters */
    MQI_SERVICE, /* name (text), request -> outcome (signed), answer */
    MQI_FRAME_LIMIT,
};

struct mqi_connect {
    MQCHAR48 qmgr;
    MQCHAR28 application;
};

struct mqi_connected {
    MQCHAR48 qmgr;
    MQBYTE24 connection_id;
};

struct mqi_names {
    MQCHAR48 queue;
    MQCHAR48 qmgr;
};

struct mqi_open {
    MQLONG object_type;
    MQLONG options;
    struct mqi_names names;
};

struct mqi_opened {
    MQHOBJ handle;
    struct mqi_names resolved;
};

struct mqi_close {
    MQHOBJ handle;
    MQLONG options;
};

struct mqi_put {
    MQHOBJ handle;
    MQLONG options;
};

struct mqi_get {
    MQHOBJ handle;
    MQLONG options;
    MQLONG wait_ms;
    MQLONG match_options;
    MQLONG buffer_bytes;
};

struct mqi_got {
    MQLONG data_length;
    MQCHAR48 queue;
};

extern const struct layout mqi_connect_layout, mqi_connected_layout, mqi_names_layout,
    mqi_open_layout, mqi_opened_layout, mqi_close_layout, mqi_put_layout, mqi_get_layout,
    mqi_got_layout;

/* The fields of an MQMD that a put gives back: the ids and the context. */
extern const struct layout mqi_receipt_layout;

#endif
