/* rfh2 - properties as programs without a message handle see them: XML folders in an MQRFH2.
 * Both directions work alike: they advance `body` past the headers that they consume, append to
 * `front` the bytes that now go before it, and make the descriptor describe the result. */
#ifndef MESSAGE_PROPERTY_RFH2_H
#define MESSAGE_PROPERTY_RFH2_H

#include "message/property/property.h"

/* Moves the properties out of the MQRFH2s that the body starts with; other folders stay.
 * Does nothing if there are none. Gives MQRC_RFH_ERROR or the like, and a cause, for a bad header.
 */
QM_MUST_USE MQLONG rfh2_absorb(MQMD *descriptor, struct span *body, struct writer *front,
                               struct writer *properties, struct fault *fault);

/* Joins the properties to a leading MQRFH2, or makes one. Running out of memory sticks in `front`.
 */
void rfh2_present(MQMD *descriptor, struct span *body, struct writer *front,
                  struct span properties);

/* Whether PROPCTL(COMPAT) shows them: one of them is in the folder mcd, jms, usr or mqext. */
bool rfh2_is_expected(struct span properties);

#endif
