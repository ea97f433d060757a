#include "admin/console/assets.h"

#include "base/text.h"

#include <string.h>

static const struct asset {
    const char *path;
    const uint8_t *bytes;
    size_t length;
} assets[] = {
#include "console_page.h"
};

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < QM_COUNT(types); i++)
        if (text_equal(strrchr(path, '.'), types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}

bool assets_serve(struct web_request *request)
{
    const char *path = text_equal(request->call->path, "/") ? "/index.html" : request->call->path;
    for (const struct asset *asset = assets; asset < assets + QM_COUNT(assets); asset++) {
        if (text_equal(asset->path, path)) {
            web_answer_bytes(request, type_of(path), span_of(asset->bytes, asset->length));
            return true;
        }
    }
    return false;
}
