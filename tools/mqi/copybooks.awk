# Writes every COBOL copybook, in fixed format, into the folder named by file_name.

END {
    # COBOL's BINARY items are big-endian on every machine.
    constant_value["MQENC_NATIVE"] = 273
    write_constants()
    add_regular_copybooks()
    for (i = 1; i <= copybook_count; i++) {
        write_struct(copybooks[i], "V")
        write_struct(copybooks[i], "L")
    }
}

function add_regular_copybooks(    i, is_listed, name)
{
    for (name in copybook_struct)
        is_listed[copybook_struct[name]] = 1
    for (i = 1; i <= struct_count; i++) {
        if (structs[i] in is_listed)
            continue
        name = copybooks[++copybook_count] = "C" structs[i]
        copybook_struct[name] = copybook_prefixes[name] = structs[i]
        copybook_version[name] = latest_version(structs[i])
    }
}

# Lines

function begin_file(name, subject)
{
    if (path != "")
        close(path)
    path = file_name "/" name
    print "      * " name " - " subject "." > path
    print "      * Generated from the tables in ferry's api/include/." > path
}

function emit(line)
{
    if (length(line) > 72)
        fail("too long for fixed format: " line)
    print line > path
}

function emit_item(level, name, clause, value,    line)
{
    gsub(/_/, "-", name)
    line = sprintf("%" (7 + level / 5) "s%d %s", "", level, toupper(name))
    if (clause != "")
        line = sprintf("%-43s %s", line, clause)
    if (value == "" || !has_values) {
        emit(line ".")
    } else if (length(line " VALUE " value ".") <= 72) {
        emit(line " VALUE " value ".")
    } else {
        emit(line)
        emit("              VALUE " value ".")
    }
}

# Pictures and values

function picture(kind, bytes)
{
    if (kind == "pointer")
        return "POINTER"
    if (kind == "long" || kind == "int64")
        return "PIC S9(" (kind == "long" ? 9 : 18) ") BINARY"
    return "PIC X(" bytes ")"
}

function text_literal(quoted)
{
    return quoted ~ /^" *"$/ ? "SPACES" : "'" unquote(quoted) "'"
}

function constant_literal(name,    kind, value)
{
    kind = constant_kind[name]
    value = constant_value[name]
    if (kind == "string")
        return text_literal(value)
    if (kind == "bytes")
        return value ~ /^0*$/ ? "LOW-VALUES" : "X'" toupper(value) "'"
    if (kind == "char")
        return value + 0 < 32 ? sprintf("X'%02X'", value) : sprintf("'%c'", value + 0)
    return signed_value(value)
}

function field_literal(kind, value)
{
    if (value in constant_kind)
        return constant_literal(value)
    if (kind == "text")
        return value ~ /^"/ ? text_literal(value) : "SPACES"
    if (kind == "bytes")
        return "LOW-VALUES"
    if (kind == "pointer")
        return "NULL"
    return value == "-" ? 0 : value
}

# Constants

function constant_bytes(name)
{
    if (constant_kind[name] == "string")
        return length(unquote(constant_value[name]))
    return constant_kind[name] == "bytes" ? length(constant_value[name]) / 2 : 1
}

# CMQV for cmqc.h, CMQXV for cmqxc.h, and so on.
function write_constants_of(header,    i, name)
{
    begin_file(toupper(substr(header, 1, length(header) - 3)) "V", "the constants of " header)
    for (i = 1; i <= constant_count; i++) {
        name = constants[i]
        if (constant_header[name] == header)
            emit_item(10, name, picture(constant_kind[name], constant_bytes(name)),
                      constant_literal(name))
    }
}

function write_constants(    name, headers)
{
    has_values = 1
    for (name in constant_header)
        headers[constant_header[name]] = 1
    for (name in headers)
        write_constants_of(name)
}

# Structures. `offset` counts the bytes written, so that padding can go where C puts it.

function alignment(type,    kind, i, widest)
{
    kind = type_kind(type)
    if (kind != "struct")
        return kind == "long" ? 4 : kind == "text" || kind == "bytes" ? 1 : 8
    for (i = 1; i <= field_count[type]; i++)
        if (alignment(field_type[type, i]) > widest)
            widest = alignment(field_type[type, i])
    return widest
}

function pad_for(type, level,    bytes)
{
    bytes = (alignment(type) - offset % alignment(type)) % alignment(type)
    if (bytes > 0)
        emit_item(level, "FILLER", picture("bytes", bytes), "LOW-VALUES")
    offset += bytes
}

# OCCURS allows one value for all elements, so the table redefines a group that has each.
function write_array(level, name, kind, elements, list,    values, i)
{
    if (has_values) {
        split(list, values, ",")
        emit_item(level, name "-V")
        for (i = 1; i <= elements; i++)
            emit_item(level + 5, "FILLER", picture(kind), values[i])
        emit(sprintf("%" (7 + level / 5) "s%d %s", "", level, name))
        emit("              REDEFINES " name "-V")
        emit("              " picture(kind) " OCCURS " elements ".")
    } else {
        emit_item(level, name, picture(kind) " OCCURS " elements)
    }
}

function write_field(level, name, type, elements, value,    kind)
{
    kind = type_kind(type)
    pad_for(type, level)
    if (kind == "struct") {
        write_group(level, name, type, latest_version(type), value)
        return
    }
    if (elements > 1 && kind == "long")
        write_array(level, name, kind, elements, value)
    else
        emit_item(level, name, picture(kind, elements), field_literal(kind, value))
    offset += elements * alignment(type)
}

# `list` may give the fields' values, in place of their defaults.
function write_group(level, name, struct, version, list,    values, is_listed, i, value)
{
    is_listed = split(list, values, ",") > 1
    emit_item(level, name, level == 10 ? redefinition : "")
    for (i = 1; i <= field_count[struct] && field_version[struct, i] <= version + 0; i++) {
        value = is_listed ? values[i] : field_default[struct, i]
        if (field_name[struct, i] == "Version" && version < latest_version(struct))
            sub(/[0-9]+$/, version, value)
        # A program declares a field of unstated length itself, after the COPY.
        if (field_elements[struct, i] > 0)
            write_field(level + 5, name "-" toupper(field_name[struct, i]), field_type[struct, i],
                        field_length(struct, i), value)
    }
    pad_for(struct, level + 5)
}

function write_struct(copybook, suffix,    struct, names, count, i)
{
    struct = copybook_struct[copybook]
    begin_file(copybook suffix, struct (suffix == "V" ? ", with" : ", without") " initial values")
    count = split(copybook_prefixes[copybook], names, ",")
    for (i = 1; i <= count; i++) {
        offset = 0
        has_values = suffix == "V" && i == 1
        redefinition = i > 1 ? "REDEFINES " names[1] : ""
        write_group(10, names[i], struct, copybook_version[copybook], "")
    }
}
