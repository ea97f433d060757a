# Writes the C header named by file_name. The result must be valid as C89 and as C++.

END {
    print_opening()
    print_section("Constants")
    print_constants()
    if (has_types()) {
        print_section("Types")
        print_types()
        print_section("Structures. Initialise one with its default: MQMD md = {MQMD_DEFAULT};")
        print_structs()
    }
    if (file_name == "cmqc.h")
        print_verbs()
    print_closing()
}

function guard(    name)
{
    name = toupper(file_name)
    gsub(/^C|\.H$/, "", name)
    return name "_INCLUDED"
}

function print_opening()
{
    print "/* " file_name " - the Message Queue Interface (MQI), as ferry provides it."
    print " * Generated from the tables in ferry's api/include/: change those, not this file. */"
    print "#ifndef " guard() "\n#define " guard() "\n"
    if (file_name == "cmqc.h")
        print "#include <stddef.h>\n\n#define MQENTRY\n#define MQPOINTER *\n" \
              "#ifndef MQ_64_BIT\n#define MQ_64_BIT\n#endif"
    else
        print "#include \"cmqc.h\""
    print "\n#ifdef __cplusplus\nextern \"C\" {\n#endif"
}

function print_closing()
{
    print "\n#ifdef __cplusplus\n}\n#endif\n\n#endif /* " guard() " */"
}

function print_section(title)
{
    print "\n/*\n * " title "\n */"
}

# Literals

function number_literal(value)
{
    if (value + 0 < 0)
        return "(" value ")"
    # In hex a 32-bit mask is an unsigned int; in decimal it would be a long.
    if (value + 0 > 2147483647)
        return sprintf("0x%04X%04X", int(value / 65536), value % 65536)
    return value
}

function escaped(code,    character)
{
    character = code > 0 ? sprintf("%c", code + 0) : ""
    return character ~ /[A-Za-z0-9_! ]/ ? character : sprintf("\\%o", code)
}

function text_characters(text,    i, list)
{
    for (i = 1; i <= length(text); i++)
        list = list (i > 1 ? ", " : "") "'" substr(text, i, 1) "'"
    return list
}

function bytes_characters(hex,    codes, count, i, list)
{
    count = decode_hex(hex, codes)
    for (i = 1; i <= count; i++)
        list = list (i > 1 ? ", " : "") "'" escaped(codes[i]) "'"
    return list
}

function bytes_string(hex,    codes, count, i, piece, text)
{
    count = decode_hex(hex, codes)
    for (i = 1; i <= count; i++) {
        piece = escaped(codes[i])
        # Start a new literal to allow a line break, or lest a digit join the escape before it.
        if (i > 1 && (i % 32 == 1 || piece ~ /^[0-9]/))
            text = text "\" \""
        text = text piece
    }
    return "\"" text "\""
}

# Constants

# Where to break text so that the first part has at most width columns: after a comma, or
# between two string literals.
function break_position(text, width,    at)
{
    for (at = width; at > 1; at--)
        if (substr(text, at, 2) == ", " || substr(text, at, 3) == "\" \"")
            return at
    fail("cannot wrap " text)
}

function print_wrapped(text, ending,    at)
{
    while (length(text) > 92) {
        at = break_position(text, 92)
        print "    " substr(text, 1, at) " \\"
        text = substr(text, at + 2)
    }
    print "    " text ending
}

function print_define(name, value,    line)
{
    line = sprintf("#define %-39s %s", name, value)
    if (length(line) <= 100) {
        print line
        return
    }
    print "#define " name " \\"
    print_wrapped(value, "")
}

function print_constant(name,    kind, value)
{
    kind = constant_kind[name]
    value = constant_value[name]
    if (kind == "string") {
        print_define(name, value)
        print_define(name "_ARRAY", text_characters(unquote(value)))
    } else if (kind == "bytes") {
        print_define(name, bytes_string(value))
        print_define(name "_ARRAY", bytes_characters(value))
    } else if (kind == "char") {
        print_define(name, "'" escaped(value) "'")
    } else if (name == "MQCCSI_APPL") {
        print "#ifndef " name " /* A program may choose its own. */"
        print_define(name, number_literal(value))
        print "#endif"
    } else {
        print_define(name, number_literal(value))
    }
}

function print_constants(    i, name, previous)
{
    for (i = 1; i <= constant_count; i++) {
        name = constants[i]
        if (constant_header[name] != file_name)
            continue
        if (family(name) != family(previous))
            print ""
        print_constant(name)
        previous = name
    }
}

# Types and structures

function has_types(    name)
{
    for (name in type_header)
        if (type_header[name] == file_name)
            return 1
    return 0
}

# C89 has no array of unstated length, so such a field shows its first element.
function declaration(type, name, elements)
{
    if (elements != 1)
        name = name "[" (elements > 1 ? elements : 1) "]"
    return type (type ~ /\*$/ ? "" : " ") name
}

function print_pointer_types(name, depth)
{
    for (; depth > 0; depth--) {
        print "typedef " name " *P" name ";"
        name = "P" name
    }
}

function print_types(    i, name)
{
    for (i = 1; i <= type_count; i++) {
        name = types[i]
        if (type_header[name] != file_name)
            continue
        print "\ntypedef " declaration(type_base[name], name, type_elements[name]) ";"
        print_pointer_types(name, type_pointers[name])
    }
}

function print_fields(struct,    i, type)
{
    print "\nstruct tag" struct " {"
    for (i = 1; i <= field_count[struct]; i++) {
        if (i > 1 && field_version[struct, i] != field_version[struct, i - 1])
            print "    /* From version " field_version[struct, i] " */"
        type = sprintf("%-10s", field_type[struct, i])
        print "    " declaration(type, field_name[struct, i], field_elements[struct, i]) ";"
    }
    print "};"
}

function text_initialiser(text, type, elements)
{
    if (type == "MQPTR")
        return "(MQPTR)" text
    if (elements == 1)
        return text_characters(unquote(text))
    # C++ refuses a string literal that leaves no room for its NUL.
    return "{" (length(unquote(text)) < elements ? text : text_characters(unquote(text))) "}"
}

function field_initialiser(value, type, elements)
{
    if (value ~ /^"/)
        return text_initialiser(value, type, elements)
    if (value == "zeros")
        return "{0}"
    if (value in constant_kind && constant_kind[value] ~ /string|bytes/)
        return "{" value "_ARRAY}"
    gsub(/,/, ", ", value)
    return (elements > 1 || type in field_count) ? "{" value "}" : value
}

function print_initialiser(name, struct,    i, value, last)
{
    print "\n#define " name " \\"
    for (i = 1; i <= field_count[struct]; i++) {
        value = initial_value(name, struct, i)
        value = field_initialiser(value, field_type[struct, i], field_length(struct, i))
        last = i == field_count[struct]
        print_wrapped(sprintf("/* %-22s */ %s", field_name[struct, i], value), last ? "" : ", \\")
    }
}

function print_initialisers(struct,    i)
{
    if (field_default[struct, 1] != "-")
        print_initialiser(struct "_DEFAULT", struct)
    for (i = 1; i <= initialiser_count; i++)
        if (initialiser_struct[initialisers[i]] == struct)
            print_initialiser(initialisers[i], struct)
}

function print_structs(    i)
{
    for (i = 1; i <= struct_count; i++) {
        if (type_header[structs[i]] != file_name)
            continue
        print_fields(structs[i])
        print_initialisers(structs[i])
    }
}

# Verbs

function print_function(opening, verb,    i, name)
{
    print "\n" opening "("
    for (i = 1; i <= parameter_count[verb]; i++) {
        name = parameter_name[verb, i] (i < parameter_count[verb] ? "," : ");")
        printf "    %-8s %-16s /* %s */\n", parameter_type[verb, i], name,
               parameter_direction[verb, i]
    }
}

function print_function_type(name, verb)
{
    print_function("typedef void MQENTRY " name, verb)
    print_pointer_types(name, 1)
}

function print_verbs(    i)
{
    print_section("Verbs")
    for (i = 1; i <= verb_count; i++)
        print_function("void MQENTRY " verbs[i], verbs[i])
    print_section("The type of a callback, and of each verb for programs that load it at run time")
    print_function_type("MQCB_FUNCTION", "MQCB_FUNCTION")
    for (i = 1; i <= verb_count; i++)
        print_function_type("MQ_" substr(verbs[i], 3) "_CALL", verbs[i])
}
