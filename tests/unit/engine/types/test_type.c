/* test_type.c: each type's text, wire form and hash. tests/differential covers their SQL. */
#include "engine/types/datetime.h"
#include "engine/types/text.h"
#include "tests/support/testing.h"

#define PARTITION_SEED UINT64_C(0x7A5B22367996DCFD)

/* From PostgreSQL 18's extended hash and send functions. */
static const struct {
    TypeId type;
    const char *text;
    uint64_t hash;
    const char *wire;
} samples[] = {
    {TYPE_INT2, "-1", 0xba5fc748095606c2, "ffff"},
    {TYPE_INT4, "0", 0xc2e34bda39f0f0cd, "00000000"},
    {TYPE_INT4, "42", 0x663218bcfb84b17f, "0000002a"},
    {TYPE_INT4, "2147483647", 0xac09237e4899f89c, "7fffffff"},
    {TYPE_INT8, "-1", 0xba5fc748095606c2, "ffffffffffffffff"},
    {TYPE_INT8, "5000000000", 0xd92628cc7493d6ed, "000000012a05f200"},
    {TYPE_INT8, "-5000000000", 0xc1cc60e5d71103e8, "fffffffed5fa0e00"},
    {TYPE_OID, "4000000000", 0xc65593ebe827fa52, "ee6b2800"},
    {TYPE_BOOL, "t", 0x52d621058124e6d5, "01"},
    {TYPE_TEXT, "", 0xb0e33d0b543fbfc3, ""},
    {TYPE_TEXT, "hello world", 0x6a5d0d0ef960c4a5, "68656c6c6f20776f726c64"},
    {TYPE_TEXT, "hello world!", 0xe5d29fdb5cc667f9, "68656c6c6f20776f726c6421"},
    {TYPE_TEXT, "héllo, partitioned", 0x8f73d2ec282fc81, "68c3a96c6c6f2c20706172746974696f6e6564"},
    {TYPE_BPCHAR, "ab  ", 0x845730e49baf33d, "61622020"},
    {TYPE_FLOAT8, "-0", 0x7a5b22367996dcfd, "8000000000000000"},
    {TYPE_FLOAT8, "0.1", 0x726de9822f312d13, "3fb999999999999a"},
    {TYPE_FLOAT8, "NaN", 0xa62116ad7d2d4f85, "7ff8000000000000"},
    {TYPE_FLOAT8, "9.999999999999999e+22", 0xd4b48a7323969f89, "44b52d02c7e14af6"},
    {TYPE_FLOAT8, "5.684341886080802e-14", 0x115501252c52fb4f, "3d30000000000000"},
    {TYPE_NUMERIC, "0.00", 0x7a5b22367996dcfc, "0000000000000002"},
    {TYPE_NUMERIC, "2.50", 0xa40768fb233093b1, "000200000000000200021388"},
    {TYPE_NUMERIC, "-12345.678", 0xc8430ff7f9fd0188, "0003000140000003000109291a7c"},
    {TYPE_NUMERIC, "0.00001", 0x92c9fad05bfaabb5, "0001fffe0000000503e8"},
    {TYPE_NUMERIC, "100000000", 0xd32735c3aa01325c, "00010002000000000001"},
    {TYPE_DATE, "2024-02-29", 0x98f4c43666df1404, "00002279"},
    {TYPE_DATE, "0044-03-15 BC", 0xd56170afc11fb299, "fff49d7b"},
    {TYPE_DATE, "infinity", 0xac09237e4899f89c, "7fffffff"},
    {TYPE_TIMESTAMP, "2024-02-29 12:34:56.789", 0x3090ded29ef7baf7, "0002b58341728608"},
    {TYPE_TIMESTAMPTZ, "1970-01-01 00:00:00+00", 0xd040e4ffd97b443e, "fffca2fec4c82000"},
    {TYPE_INTERVAL, "1 year -2 days +03:00:00", 0xfbdf16a7b60df238,
     "0000000283baec00fffffffe0000000c"},
    {TYPE_UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", 0x5e42c7f7f75bced,
     "a0eebc999c0b4ef8bb6d6bb9bd380a11"},
    {TYPE_FLOAT4, "-0.1", 0x941e6f784703f600, "bdcccccd"},
    {TYPE_BYTEA, "\\x00ff", 0x9084e23c44254266, "00ff"},
    {TYPE_JSONB, "false", 0x42e34bdab9f0f0cd, "0166616c7365"},
    {TYPE_JSONB, "{\"a\": [true, null, 1.50], \"bb\": \"x\"}", 0x1504098dcedbedd7,
     "017b2261223a205b747275652c206e756c6c2c20312e35305d2c20226262223a202278227d"},
    {TYPE_INT4_ARRAY, "{}", 0x1, "000000000000000000000017"},
    {TYPE_INT4_ARRAY, "{1,NULL}", 0x7edffaaa377f78c,
     "00000001000000010000001700000002000000010000000400000001ffffffff"},
    {TYPE_TEXT_ARRAY, "{ab}", 0x845730e49baf35c,
     "0000000100000000000000190000000100000001000000026162"},
};

static Value read_string(Backend *backend, TypeId type, const char *text)
{
    return type_read_text(backend, backend->arena, type_plain(type), text, strlen(text));
}

static TextBuffer wire_form(Backend *backend, TypeId type, Value value)
{
    TextBuffer wire = text_buffer(backend->arena);
    type_write_binary(backend, type, value, &wire);
    return wire;
}

static void test_forms_and_hashes_are_postgresqls(void **state)
{
    Backend *backend = *state;
    for (int i = 0; i < ARRAY_LENGTH(samples); i++) {
        TypeId type = samples[i].type;
        Value value = read_string(backend, type, samples[i].text);
        assert_string_equal(type_to_string(backend, backend->arena, type, value), samples[i].text);
        assert_int_equal(type_hash(type, value, PARTITION_SEED), samples[i].hash);

        TextBuffer wire = wire_form(backend, type, value);
        TextBuffer hexadecimal = text_buffer(backend->arena);
        for (size_t j = 0; j < wire.length; j++) {
            text_buffer_format(&hexadecimal, "%02x", (uint8_t)wire.data[j]);
        }
        assert_string_equal(hexadecimal.data, samples[i].wire);
        Value received =
            type_read_binary(backend, backend->arena, type_plain(type), wire.data, wire.length);
        assert_true(value_is_identical(received, value));
    }
}

static void read_or_refuse(Backend *backend, TypeId type, TextBuffer input, bool is_binary)
{
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        return;
    }
    Value value = (is_binary ? type_read_binary : type_read_text)(
        backend, backend->arena, type_plain(type), input.data, input.length);
    error_trap_pop(backend, &trap);
    Value again = read_string(backend, type, type_to_string(backend, backend->arena, type, value));
    assert_int_equal(type_comparator(type, type)(value, again), 0);
}

/* Whatever is accepted must print as something that reads back. */
static void test_damaged_input_is_read_or_refused(void **state)
{
    static const char likely[] = "0199-+.:e ,{}\"\\";
    Backend *backend = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        int sample = (int)random_below(&seed, ARRAY_LENGTH(samples));
        TypeId type = samples[sample].type;
        bool is_binary = round % 2 == 0;
        TextBuffer input = text_buffer(backend->arena);
        text_buffer_append(&input, samples[sample].text);
        if (is_binary) {
            input = wire_form(backend, type, read_string(backend, type, input.data));
        }
        input.length -= random_below(&seed, 8) == 0 ? random_below(&seed, input.length + 1) : 0;
        for (int i = 0; i < 2 && input.length > 0; i++) {
            uint64_t byte = random_below(&seed, 256);
            input.data[random_below(&seed, input.length)] =
                is_binary ? (char)byte : likely[byte % strlen(likely)];
        }
        read_or_refuse(backend, type, input, is_binary);
        arena_reset(backend->arena);
    }
}

static void test_the_calendar_has_every_day_once(void **state UNUSED)
{
    CalendarDay day = {-401, 1, 1};
    for (int64_t date = calendar_to_date(day); day.year < 2401; date++) {
        if (day.day == 1 || day.day > 27) {
            CalendarDay found = calendar_from_date(date);
            assert_memory_equal(&found, &day, sizeof day);
        }
        if (++day.day > calendar_month_length(day.year, day.month)) {
            day = (CalendarDay){day.year + day.month / 12, day.month % 12 + 1, 1};
        }
    }
    assert_int_equal(calendar_to_date((CalendarDay){1970, 1, 1}), UNIX_EPOCH_DATE);
}

static void test_what_cannot_be_read_safely_is_refused(void **state)
{
    Backend *backend = *state;
    assert_raises(backend, "22007", read_string(backend, TYPE_DATE, "03/04/2026"));
    assert_non_null(strstr(backend->error.message, "ambiguous"));
    assert_raises(backend, "22007", read_string(backend, TYPE_TIMESTAMP, "3.4.26 10:00"));
    assert_raises(backend, "22007", read_string(backend, TYPE_TIMESTAMPTZ, "2026-04-03 10:00 CET"));
    assert_raises(backend, "22003", read_string(backend, TYPE_NUMERIC, "1e38"));
    assert_raises(backend, "0A000", read_string(backend, TYPE_NUMERIC, "NaN"));
    assert_raises(backend, "0A000", read_string(backend, TYPE_INT4_ARRAY, "{{1},{2}}"));
    assert_raises(backend, "22P03",
                  type_read_binary(backend, backend->arena, type_plain(TYPE_INT4), "12345", 5));
}

static void test_invalid_utf8_is_refused(void **state)
{
    static const char *const invalid[] = {
        "caf\xe9", "\x80", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    Backend *backend = *state;
    for (int i = 0; i < ARRAY_LENGTH(invalid); i++) {
        assert_true(text_valid_length(invalid[i], strlen(invalid[i])) < strlen(invalid[i]));
    }
    assert_raises(backend, "22021", text_check_encoding(backend, "a\0b", 3));
    assert_int_equal(text_character_count(read_string(backend, TYPE_TEXT, "aé€😀")), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_forms_and_hashes_are_postgresqls),
        cmocka_unit_test(test_damaged_input_is_read_or_refused),
        cmocka_unit_test(test_the_calendar_has_every_day_once),
        cmocka_unit_test(test_what_cannot_be_read_safely_is_refused),
        cmocka_unit_test(test_invalid_utf8_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up_bare_backend, tear_down_bare_backend);
}
