# Loads the MQI tables for a generator, which does its work in an END rule.
#
# Rows keep their order: constants[1..constant_count], and likewise types, structs, initialisers,
# verbs, prefixes and copybooks, hold names. The other arrays are indexed by such a name, or by
# name and position.

BEGIN { FS = "\t" }

FNR == 1 {
    table = FILENAME
    sub(/.*\//, "", table)
    column_count = NF
    next
}

NF != column_count { fail(FILENAME ":" FNR ": expected " column_count " columns") }

table == "constants.tsv" {
    constants[++constant_count] = $2
    constant_header[$2] = $1
    constant_kind[$2] = $3
    constant_value[$2] = $4
}

table == "types.tsv" {
    types[++type_count] = $2
    type_header[$2] = $1
    type_base[$2] = $3
    type_elements[$2] = $4
    type_pointers[$2] = $5
}

table == "structs.tsv" {
    if (!($1 in field_count))
        structs[++struct_count] = $1
    position = ++field_count[$1]
    field_name[$1, position] = $2
    field_type[$1, position] = $3
    field_elements[$1, position] = $4
    field_version[$1, position] = $5
    field_default[$1, position] = $6
}

table == "initialisers.tsv" {
    if (!($1 in initialiser_struct))
        initialisers[++initialiser_count] = $1
    initialiser_struct[$1] = $2
    initialiser_value[$1, $3] = $4
}

table == "verbs.tsv" {
    if (!($1 in parameter_count) && $1 != "MQCB_FUNCTION")
        verbs[++verb_count] = $1
    position = ++parameter_count[$1]
    parameter_name[$1, position] = $2
    parameter_type[$1, position] = $3
    parameter_direction[$1, position] = $4
}

table == "name_functions.tsv" {
    prefixes[++prefix_count] = $1
    prefix_omissions[$1] = $2
}

table == "copybooks.tsv" {
    copybooks[++copybook_count] = $1
    copybook_struct[$1] = $2
    copybook_version[$1] = $3
    copybook_prefixes[$1] = $4
}

# An exit still runs END rules. This one comes first, and keeps the generator's from running.
END {
    if (failed)
        exit 1
}

function fail(message)
{
    print message | "cat >&2"
    failed = 1
    exit 1
}

# MQOO for MQOO_OUTPUT.
function family(name)
{
    sub(/_.*/, "", name)
    return name
}

function unquote(text)
{
    return substr(text, 2, length(text) - 2)
}

function hex_digit(hex, at)
{
    return index("0123456789abcdef", substr(hex, at, 1)) - 1
}

# Fills codes[1..n] from a string of hex digits, and returns n.
function decode_hex(hex, codes,    i)
{
    for (i = 1; 2 * i <= length(hex); i++)
        codes[i] = 16 * hex_digit(hex, 2 * i - 1) + hex_digit(hex, 2 * i)
    return i - 1
}

# The elements in a field, whether the field or its type is the array.
function field_length(struct, i,    type)
{
    type = field_type[struct, i]
    return field_elements[struct, i] * (type in type_elements ? type_elements[type] : 1)
}

# What an initialiser puts in a field: its own value if it has one, or else the default.
function initial_value(initialiser, struct, i)
{
    if ((initialiser, field_name[struct, i]) in initialiser_value)
        return initialiser_value[initialiser, field_name[struct, i]]
    return field_default[struct, i]
}

# The 32 bits of a number, read as an MQLONG.
function signed_value(value)
{
    return sprintf("%.0f", value + 0 > 2147483647 ? value - 4294967296 : value)
}

# What a type comes down to: "text", "bytes", "long", "int64", "pointer" or "struct".
function type_kind(type)
{
    if (type in field_count)
        return "struct"
    if (type == "MQPTR" || type ~ /^PMQ/)
        return "pointer"
    if (type == "MQCHAR")
        return "text"
    if (type == "MQBYTE")
        return "bytes"
    if (type == "MQLONG")
        return "long"
    if (type == "MQINT64")
        return "int64"
    if (!(type in type_base))
        fail("no field may have the type " type)
    return type_kind(type_base[type])
}

function latest_version(struct)
{
    return field_version[struct, field_count[struct]] + 0
}
