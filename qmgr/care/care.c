#include "qmgr/care/care.h"

#include "base/text.h"

#include <string.h>

void care_name_original(const struct care *care, struct fault *fault)
{
    struct writer out = {0};
    const char *rest = fault->text;
    size_t length = strlen(care->copy);
    for (const char *at; (at = strstr(rest, care->copy)) != NULL; rest = at + length)
        write_format(&out, "%.*s%s", (int)(at - rest), rest, care->original);
    write_format(&out, "%s", rest);
    TEXT_COPY(fault->text, writer_text(&out));
    writer_free(&out);
}

void care_note_damage(void *context, const char *text)
{
    struct care *care = context;
    struct fault damage;
    TEXT_COPY(damage.text, text);
    care_name_original(care, &damage);
    care->damage_count++;
    care->tell(damage.text);
}
