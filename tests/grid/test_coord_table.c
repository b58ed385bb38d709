#include "support/test.h"

#include "core/pool.h"
#include "grid/coord_table.h"

enum {
    SIDE = 32,
    ROWS = SIDE * SIDE * SIDE,
    WIDTH = 4,
};

static int32_t coordinates[2 * ROWS][WIDTH];
static uint32_t slots[2 * ROWS * COORD_SLOTS_PER_ROW + 1];

/* A cube of sites `spacing` apart, twice over. */
static coord_table start_table(int spacing, int rows)
{
    for (int row = 0; row < 2 * ROWS; row++)
        for (int axis = 1, rest = row % ROWS; axis < WIDTH; axis++, rest /= SIDE)
            coordinates[row][axis] = (rest % SIDE - SIDE / 2) * spacing;
    coord_table table = coord_table_over(coordinates[0], rows, WIDTH);
    table.slots = memset(slots, 0xff, sizeof slots);
    return table;
}

static void insert_from_the_end(void *table, int task)
{
    coord_table_insert(table, 2 * ROWS - 1 - task);
}

static void the_first_of_equal_rows_is_found_whichever_came_first(void **state)
{
    (void)state;
    coord_table table = start_table(2, 2 * ROWS);
    vw_pool *pool;
    assert_ok(vw_pool_create(4, &pool));
    vw_pool_run(pool, 2 * ROWS, insert_from_the_end, &table);
    vw_pool_destroy(&pool);
    for (int row = 0; row < ROWS; row++) {
        assert_int_equal(coord_table_find(&table, coordinates[row], NULL), row);
        assert_int_equal(coord_table_find(&table, coordinates[row], (int32_t[]){0, 1, 0, 0}), -1);
        assert_int_equal(coord_table_find(&table, coordinates[row], (int32_t[]){0, 2, 0, 0}),
                         (row + 1) % SIDE ? row + 1 : -1);
    }
}

/* At a quarter full, random keys lie a sixth of a slot from home on average. */
static void lattices_of_any_spacing_spread_as_random_keys_would(void **state)
{
    (void)state;
    const int spacings[] = {1, 2, 3, 8, 10, 256, 1000, 1 << 16, 1 << 26};
    for (size_t i = 0; i < sizeof spacings / sizeof *spacings; i++) {
        const coord_table table = start_table(spacings[i], ROWS);
        double displaced = 0;
        for (int row = 0; row < ROWS; row++) {
            const uint32_t home =
                coord_probe_start(&table, coord_hash(coordinates[row], NULL, WIDTH)).at;
            displaced += (coord_table_insert(&table, row) + table.capacity - home) % table.capacity;
        }
        assert_below(displaced / ROWS, 0.2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_of_equal_rows_is_found_whichever_came_first),
        cmocka_unit_test(lattices_of_any_spacing_spread_as_random_keys_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
