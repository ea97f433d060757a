/* setting - whether a connection reconnects, and the environment's say in how. */
#ifndef API_CLIENT_RECONNECT_SETTING_H
#define API_CLIENT_RECONNECT_SETTING_H

#include "base/status.h"

#include <cmqc.h>
#include <stdbool.h>
#include <stdint.h>

/* NO, YES, QMGR or DISABLED, in any case, as one of MQRCN_*. */
bool setting_parse_mode(const char *word, MQLONG *out);

/* Weighs the MQCNO's options, FERRY_RECONNECT and the channel's DefReconnect. Gives MQRCN_NO,
 * MQRCN_YES or MQRCN_Q_MGR. */
QM_MUST_USE MQLONG setting_mode(MQLONG options, MQLONG channel_default, MQLONG *out);
QM_MUST_USE MQLONG setting_timeout(int64_t *out_ms);
QM_MUST_USE MQLONG setting_silence(int64_t *out_ms);

#endif
