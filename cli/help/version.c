#include "base/version.h"
#include "cli/help/catalogue.h"
#include "cluster/directory/note.h"
#include "mta/transport/packet.h"
#include "wire/mqi.h"

void print_version(void)
{
    printf("ferry " FERRY_VERSION "\n");
    printf("Formats:   data folder %d, journal %d, store %d, replica state %d\n", DATA_VERSION,
           SEGMENT_VERSION, IMAGE_VERSION, PAPERS_VERSION);
    printf("Protocols: MQI client %d, channel %d, cluster %d, ", MQI_VERSION,
           CHANNEL_PROTOCOL_VERSION, NOTE_VERSION);
#ifdef HAVE_LIBRAFT
    printf("replica %d, AMQP 0-9-1\n", REPLICA_PROTOCOL_VERSION);
#else
    printf("AMQP 0-9-1; no replicas, as it was built without libraft\n");
#endif
}
