#include "cli/mqsc/transcript.h"

#include "admin/admin.h"
#include "cli/output/table.h"

#include <stdio.h>
#include <stdlib.h>

static void print(struct span text)
{
    if (text.length > 0)
        fwrite(text.bytes, 1, text.length, stdout);
}

static void print_answer(struct transcript *transcript, int32_t outcome, struct span answer,
                         const char *place)
{
    print(answer);
    transcript->failures += outcome != OUTCOME_DONE;
    if (outcome != OUTCOME_DONE)
        fputs(place, stdout);
}

static int32_t call(struct transcript *transcript, const char *service, struct span request,
                    struct writer *answer)
{
    int32_t outcome = OUTCOME_DONE;
    transcript->is_broken =
        transcript->is_broken ||
        !attachment_call(transcript->attachment, service, request, &outcome, answer);
    return outcome;
}

void transcript_flush(struct transcript *transcript)
{
    struct writer answers = {0};
    if (transcript->unsent.count > 0)
        call(transcript, SERVICE_DEFINITIONS, writer_span(&transcript->request), &answers);
    struct reader in = reader_of(writer_span(&answers)),
                  text = reader_of(writer_span(&transcript->text));
    for (size_t i = 0; i < transcript->unsent.count; i++) {
        struct unsent_command command = transcript->unsent.items[i];
        size_t length = command.text_bytes - (transcript->text.length - text.left);
        int32_t outcome = read_signed(&in);
        print(span_of(read_take(&text, length), length));
        print_answer(transcript, outcome, read_span(&in), command.place);
        free(command.place);
    }
    print(read_rest(&text));
    writer_free(&answers);
    transcript->unsent.count = transcript->request.length = transcript->text.length = 0;
}

void transcript_add(struct transcript *transcript, struct span command, bool is_definition,
                    char *place)
{
    if (is_definition) {
        write_span(&transcript->request, command);
        *ARRAY_ADD(&transcript->unsent) = (struct unsent_command){transcript->text.length, place};
        if (transcript->unsent.count == MAX_DEFINITIONS || transcript->request.length >= MIB)
            transcript_flush(transcript);
        return;
    }
    struct writer answer = {0};
    transcript_flush(transcript);
    int32_t outcome = call(transcript, SERVICE_MQSC, command, &answer);
    print_answer(transcript, outcome, writer_span(&answer), place);
    writer_free(&answer);
    free(place);
}

void transcript_run_as_json(struct transcript *transcript, struct span command, size_t line)
{
    struct writer answer = {0};
    int32_t outcome = call(transcript, SERVICE_MQSC_JSON, command, &answer);
    json_t *result = json_loads(writer_text(&answer), 0, NULL);
    if (result == NULL) /* An answer that came later. */
        result = json_pack("{so s[]}", "text", json_lines(writer_text(&answer)), "objects");
    json_t *whole = json_pack("{so sb}", "line", json_count(line), "ok", outcome == OUTCOME_DONE);
    json_object_update_new(whole, result);
    transcript->failures += outcome != OUTCOME_DONE;
    if (!transcript->is_broken)
        print_json(json_incref(whole), JSON_COMPACT);
    json_decref(whole);
    writer_free(&answer);
}

void transcript_free(struct transcript *transcript)
{
    writer_free(&transcript->text);
    writer_free(&transcript->request);
    free(transcript->unsent.items);
}
