#include "admin/programs/command_line.h"

#include "base/bytes.h"
#include "base/log.h"
#include "base/text.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SERVER_INSERT "+MQ_SERVER_PID+"
#define BLANKS " \t"

/* The folder above the program's own. With its final slash, both "+bin" and "+/bin" work. */
static char *install_path(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *path = memory_format("%s/", program == NULL ? "" : dirname(dirname(program)));
    free(program);
    return path;
}

char *command_line_expand(const char *text, const struct inserts *inserts)
{
    char server[16], *path = install_path();
    snprintf(server, sizeof server, "%d", (int)inserts->server);
    const char *const values[][2] = {
        {"+QMNAME+", inserts->qmgr_name}, {"+MQ_INSTALL_PATH+", path}, {SERVER_INSERT, server}};
    struct writer out = {0};
    while (*text != '\0') {
        size_t i = 0;
        while (i < QM_COUNT(values) && !text_starts_with(text, values[i][0]))
            i++;
        if (i == QM_COUNT(values)) {
            write_bytes(&out, text++, 1);
            continue;
        }
        write_format(&out, "%s", values[i][1]);
        text += strlen(values[i][0]);
    }
    if (out.failed)
        qm_fatal("out of memory for a command");
    char *expanded = memory_text(writer_text(&out));
    writer_free(&out);
    free(path);
    return expanded;
}

/* Returns what follows the word, or NULL if a quote is never closed. */
static const char *take_word(const char *text, char *word)
{
    char quote = '\0';
    for (; *text != '\0' && (quote != '\0' || strchr(BLANKS, *text) == NULL); text++) {
        if (*text == quote)
            quote = '\0';
        else if (quote == '\0' && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return quote == '\0' ? text : NULL;
}

static qm_status add_word(struct command_line *line, const char *word,
                          const struct inserts *inserts, struct fault *fault)
{
    /* To kill, a process of 0 would mean the daemon's whole group. */
    if (inserts->server == 0 && strstr(word, SERVER_INSERT) != NULL)
        return fault_set(fault, QM_INVALID, SERVER_INSERT " has no value, as no server is running");
    *ARRAY_ADD(&line->words) = command_line_expand(word, inserts);
    return QM_OK;
}

qm_status command_line_build(struct command_line *line, const char *command, const char *arguments,
                             const struct inserts *inserts, struct fault *fault)
{
    char *word = memory_text(arguments);
    qm_status status = add_word(line, command, inserts, fault);
    for (const char *rest = arguments;
         status == QM_OK && *(rest += strspn(rest, BLANKS)) != '\0';) {
        rest = take_word(rest, word);
        if (rest == NULL) {
            status = fault_set(fault, QM_INVALID, "a quote is never closed in %s", arguments);
            break;
        }
        status = add_word(line, word, inserts, fault);
    }
    *ARRAY_ADD(&line->words) = NULL;
    free(word);
    return status;
}

void command_line_free(struct command_line *line)
{
    for (size_t i = 0; i < line->words.count; i++)
        free(line->words.items[i]);
    free(line->words.items);
}
