/* Properties taken from an MQRFH2 are valid, and all come back from the MQRFH2 that is made of
 * them. The input is a byte order, and then the body. */
#include "message/property/rfh2.h"
#include "tests/fuzz/fuzz.h"

static size_t count_of(const struct writer *properties)
{
    size_t count = 0;
    struct reader in = reader_of(writer_span(properties));
    for (struct property property; property_read(&in, &property);)
        count++;
    return count;
}

static MQLONG absorb(MQMD descriptor, struct span data, struct writer *properties)
{
    struct writer front = {0};
    struct fault fault = {0};
    struct span rest = data;
    MQLONG reason = rfh2_absorb(&descriptor, &rest, &front, properties, &fault);
    FUZZ_REQUIRE(properties_are_valid(writer_span(properties)));
    FUZZ_REQUIRE(front.length + rest.length <= data.length);
    FUZZ_REQUIRE(reason == MQRC_NONE ||
                 (fault.text[0] != '\0' && properties->length == 0 && rest.length == data.length));
    writer_free(&front);
    return reason;
}

static struct writer header_of(const struct writer *properties, MQMD *descriptor)
{
    struct writer header = {0};
    rfh2_present(descriptor, &(struct span){0}, &header, writer_span(properties));
    return header;
}

static struct writer round_trip(const struct writer *properties)
{
    MQMD descriptor = descriptor_initial();
    struct writer header = header_of(properties, &descriptor), back = {0};
    FUZZ_REQUIRE(absorb(descriptor, writer_span(&header), &back) == MQRC_NONE);
    FUZZ_REQUIRE(count_of(&back) == count_of(properties));
    writer_free(&header);
    return back;
}

void fuzz_try(struct span input)
{
    struct reader in = reader_of(input);
    MQMD descriptor = descriptor_initial();
    descriptor_announce(&descriptor, MQFMT_RF_HEADER_2);
    descriptor.Encoding = read_u8(&in) % 2 == 0 ? MQENC_REVERSED : MQENC_NORMAL;
    struct writer properties = {0};
    if (absorb(descriptor, read_rest(&in), &properties) == MQRC_NONE) {
        /* The first trip may regroup them by folder. */
        struct writer first = round_trip(&properties), second = round_trip(&first);
        FUZZ_REQUIRE_SAME(&first, &second);
    }
    writer_free(&properties);
}

static void offer_folder(const char *folder, MQLONG ccsid)
{
    size_t width = ccsid == CCSID_UTF8 ? 1 : 2, length = span_of_text(folder).length;
    MQRFH2 header = {MQRFH2_DEFAULT};
    header.StrucLength = (MQLONG)(sizeof header + 4 + (length + 3) / 4 * 4 * width);
    header.NameValueCCSID = ccsid;
    struct writer seed = {0};
    write_u8(&seed, 0);
    write_bytes(&seed, &header, sizeof header);
    write_u32(&seed, (uint32_t)(header.StrucLength - sizeof header - 4));
    for (size_t i = 0; i < (length + 3) / 4 * 4; i++) {
        write_u8(&seed, i < length ? (uint8_t)folder[i] : ' ');
        write_zeros(&seed, width - 1);
    }
    fuzz_offer_written(&seed);
}

void fuzz_seed(void)
{
    MQMD descriptor = descriptor_initial();
    descriptor.Encoding = MQENC_NORMAL;
    struct writer properties = fuzz_sample_properties(), seed = {0};
    struct writer header = header_of(&properties, &descriptor);
    write_u8(&seed, 1);
    write_bytes(&seed, header.bytes, header.length);
    fuzz_offer_written(&seed);
    writer_free(&header);
    writer_free(&properties);
    offer_folder("<usr><a dt=\"r4\" support='required'>1e3</a><g><e/>&#x41;</g></usr>", CCSID_UTF8);
    offer_folder("<own content='properties'><a>&lt;&#65;</a></own>", 1200);
    offer_folder("<psc><Command>Publish</Command></psc>", CCSID_UTF8);
}
