/* outgoing - a program's put, checked and made ready to send to one queue or several. */
#ifndef API_CLIENT_TRANSFER_OUTGOING_H
#define API_CLIENT_TRANSFER_OUTGOING_H

#include "api/client/conversation.h"
#include "api/client/verbs.h"

/* The data is `front` and then `body`, which is still the program's. */
struct outgoing {
    const struct message_arguments *theirs;
    MQMD given;      /* As the program gave it, and will get it back. */
    MQMD descriptor; /* As it is sent, once headers have been taken in. */
    MQPMO options;
    struct writer properties, front;
    struct span body;
    struct span topic; /* The whole string, in the reply to an MQPUT1 to a topic. */
};

QM_MUST_USE MQLONG check_buffer(const struct message_arguments *message);
QM_MUST_USE MQLONG check_order_option(const struct conversation *conversation, bool is_logical);

/* The caller frees it either way. */
QM_MUST_USE MQLONG outgoing_read(struct conversation *conversation,
                                 const struct message_arguments *theirs, struct outgoing *out);
void outgoing_free(struct outgoing *outgoing);

/* With `open` it is an MQPUT1. Updates the ids and context in `given`; gives the names if there is
 * a reply. */
QM_MUST_USE MQLONG outgoing_send(struct conversation *conversation, struct outgoing *outgoing,
                                 MQHOBJ handle, const struct mqi_open *open,
                                 struct mqi_names *resolved);

/* Copies the descriptor and the options back to the program. */
void outgoing_write_back(struct conversation *conversation, const struct outgoing *outgoing);

#endif
