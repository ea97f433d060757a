/* folder - reads the properties in one folder of an MQRFH2. The text is UTF-8, without padding. */
#ifndef MESSAGE_PROPERTY_RFH2_FOLDER_H
#define MESSAGE_PROPERTY_RFH2_FOLDER_H

#include "message/property/property.h"

/* Looks only at the first tag, so that other folders need not even be well-formed. */
bool folder_holds_properties(struct span text);

/* After a failure, some of the properties may have been appended. */
QM_MUST_USE MQLONG folder_read(struct span text, struct writer *properties, struct fault *fault);

#endif
