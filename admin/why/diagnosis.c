#include "admin/why/diagnosis.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 2048 };

__attribute__((format(printf, 2, 0))) static void make_line(char line[LINE_BYTES],
                                                            const char *format, va_list arguments)
{
    vsnprintf(line, LINE_BYTES, format, arguments);
    text_make_printable(line);
}

void diagnosis_cause(struct diagnosis *diagnosis, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    make_line(line, format, arguments);
    va_end(arguments);
    write_format(&diagnosis->causes, "- %s\n", line);
}

void diagnosis_shell(struct diagnosis *diagnosis, const char *format, ...)
{
    char line[LINE_BYTES], indented[LINE_BYTES + 4];
    va_list arguments;
    va_start(arguments, format);
    make_line(line, format, arguments);
    va_end(arguments);
    snprintf(indented, sizeof indented, "  %s\n", line);
    if (strstr(writer_text(&diagnosis->commands), indented) == NULL)
        write_format(&diagnosis->commands, "%s", indented);
}

void diagnosis_mqsc(struct diagnosis *diagnosis, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    make_line(line, format, arguments);
    va_end(arguments);
    /* No name has these, but an attribute that should hold a name may. */
    for (char *at = line; (at = strpbrk(at, "\"$`\\!")) != NULL;)
        *at = '?';
    diagnosis_shell(diagnosis, "echo \"%s\" | ferry mqsc -m %s", line,
                    diagnosis->admin->qmgr->name);
}

void diagnosis_alter(struct diagnosis *diagnosis, const struct object *queue, const char *change)
{
    diagnosis_mqsc(diagnosis, "ALTER %s('%s') %s", kind_defs[queue->kind].word, queue->name,
                   change);
}

void diagnosis_stop(struct diagnosis *diagnosis, const struct client *client)
{
    if (client->evict != NULL)
        diagnosis_mqsc(diagnosis, "STOP CONN(%016" PRIX64 ")", client->origin.connection_id);
}

void diagnosis_finish(struct diagnosis *diagnosis, struct writer *out)
{
    write_format(out, "\n%s",
                 diagnosis->causes.length == 0 ? "Nothing is in the way.\n"
                                               : writer_text(&diagnosis->causes));
    if (diagnosis->commands.length > 0)
        write_format(out, "\nTo mend it:\n%s", writer_text(&diagnosis->commands));
    writer_free(&diagnosis->causes);
    writer_free(&diagnosis->commands);
}

struct client_words client_words(const struct client *client)
{
    struct client_words words;
    if (client->process != 0)
        snprintf(words.text, sizeof words.text, "%s (process %d, user %s)", client->application,
                 client->process, client->principal.name);
    else if (client->address[0] != '\0')
        snprintf(words.text, sizeof words.text, "%s (at %s, through channel %s)",
                 client->application, client->address, client->channel);
    else
        snprintf(words.text, sizeof words.text, "%s (inside the queue manager)",
                 client->application);
    return words;
}

struct shell_word shell_word(const char *queue_name)
{
    struct shell_word word;
    const char *quote = name_is_valid(queue_name, NAME_LENGTH) ? "" : "'";
    snprintf(word.text, sizeof word.text, "%s%s%s", quote, queue_name, quote);
    return word;
}

struct count_words count_words(size_t count, const char *noun)
{
    struct count_words words;
    snprintf(words.text, sizeof words.text, "%zu %s%s", count, noun, count == 1 ? "" : "s");
    return words;
}
