#include "fusion/envelope.h"
#include "fusion/pose_graph.h"
#include "support/test.h"

enum {
    NODES = 60
};

static void the_envelope_solves_any_positive_system(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int size = 1; size < 40; size++) {
        vw_envelope system;
        assert_ok(vw_envelope_create(size, &system));
        for (int row = 0; row < size; row++)
            system.first[row] = (int)random_uniform(&seed, 0, row + 1);
        assert_ok(vw_envelope_clear(&system));
        for (int row = 0; row < size; row++) { /* the solution is 1, 2, 3 and so on */
            *envelope_at(&system, row, row) = size;
            system.values[row] += size * (row + 1);
            for (int column = system.first[row]; column < row; column++) {
                const double entry = random_uniform(&seed, -1, 1);
                *envelope_at(&system, row, column) = entry;
                system.values[row] += entry * (column + 1);
                system.values[column] += entry * (row + 1);
            }
        }
        assert_true(vw_envelope_solve(&system));
        for (int row = 0; row < size; row++)
            assert_near(system.values[row], row + 1, 1e-11);
        *envelope_at(&system, 0, 0) = -1;
        assert_false(vw_envelope_solve(&system));
        vw_envelope_destroy(&system);
    }
}

/* Round a ring of 20 m, tilting on the way. */
static vw_pose ring_pose(int node)
{
    const double angle = 2 * M_PI * node / NODES;
    const double tilt = 0.1 * sin(3 * angle);
    const double numbers[7] = {
        3.2 * cos(angle), 0.2 * sin(2 * angle), 3.2 * sin(angle), tilt, -sin(angle / 2), 0,
        cos(angle / 2)};
    vw_pose pose;
    assert_ok(vw_pose_from_tum(numbers, &pose));
    return pose;
}

/* The matrix of a view that fixes every direction, or all but its x. */
static void fill_matrix(double matrix[SUM_GRADIENT], bool is_bare)
{
    memset(matrix, 0, sizeof(double[SUM_GRADIENT]));
    for (int i = 0; i < UNKNOWNS; i++)
        matrix[triangle_index(i, i)] = is_bare && i == 3 ? 0.002 : 0.3;
}

/* `error` is in the base's axes. */
static void join(vw_pose_graph *graph, int base, int other, vw_pose error, const vw_slip *slip)
{
    const vw_pose ends[] = {ring_pose(base), ring_pose(other)};
    const vw_pose relative = vw_pose_relative(ends, ends + 1);
    double matrix[SUM_GRADIENT];
    fill_matrix(matrix, false);
    const vw_edge edge = {
        .base = base,
        .other = other,
        .relative = vw_pose_compose(&error, &relative),
        .information = vw_motion_information(matrix, vw_pose_gap(ends, ends + 1), slip),
        .is_loop = other != base - 1,
    };
    assert_ok(vw_pose_graph_add_edge(graph, &edge));
}

/* Each step is off by `bias`, and that to `slipping` by a metre besides. */
static vw_pose_graph walk_ring(vw_pose bias, int slipping)
{
    vw_pose_graph graph = {0};
    assert_ok(vw_pose_graph_add_node(&graph, &(vw_node){ring_pose(0), true}));
    for (int node = 1; node < NODES; node++) {
        vw_pose error = bias;
        vw_slip slip = {0};
        double matrix[SUM_GRADIENT];
        fill_matrix(matrix, node == slipping);
        for (int frame = 0; frame < 30; frame++)
            vw_slip_add(&slip, matrix);
        error.translation[0] += node == slipping;
        join(&graph, node, node - 1, error, &slip);
        const vw_pose step = vw_pose_inverse(&graph.edges[node - 1].relative);
        assert_ok(vw_pose_graph_add_node(
            &graph, &(vw_node){vw_pose_compose(&graph.nodes[node - 1].pose, &step), false}));
    }
    return graph;
}

static void close_ring(vw_pose_graph *graph, int loops)
{
    for (int i = 0; i < loops; i++)
        join(graph, NODES - 1 - i, i, vw_pose_identity(), &(vw_slip){0});
}

/* Metres, of the node that ends furthest from the truth. */
static double solve(vw_pose_graph *graph)
{
    vw_pose poses[NODES];
    assert_ok(vw_pose_graph_optimise(graph, poses));
    double worst = 0;
    for (int node = 0; node < NODES; node++) {
        const vw_pose truth = ring_pose(node);
        worst = fmax(worst, pose_distance(&poses[node], &truth));
    }
    return worst;
}

static void exact_edges_bring_any_start_to_the_truth(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 10; trial++) {
        vw_pose_graph graph = walk_ring(vw_pose_identity(), 0);
        close_ring(&graph, trial % 4);
        for (int node = 1; node < NODES; node++) {
            const vw_pose nudge = random_pose(&seed, 0.1, 0.2);
            graph.nodes[node].pose = vw_pose_compose(&graph.nodes[node].pose, &nudge);
        }
        assert_below(solve(&graph), 1e-5);
        vw_pose_graph_destroy(&graph);
    }
}

/* However many deviations the drift is: no other loop speaks against this one. */
static void a_single_loop_takes_up_a_large_drift(void **state)
{
    (void)state;
    vw_pose bias;
    assert_ok(vw_pose_from_tum((double[]){0, 0, 0, 0, 0.005, 0, 1}, &bias));
    vw_pose_graph graph = walk_ring(bias, 0);
    assert_true(solve(&graph) > 1.5);
    close_ring(&graph, 1);
    assert_below(solve(&graph), 0.1);
    assert_false(graph.edges[NODES - 1].is_outvoted);
    vw_pose_graph_destroy(&graph);

    graph = walk_ring(vw_pose_identity(), 0);
    vw_pose far_off = vw_pose_identity();
    far_off.translation[0] = 2;
    join(&graph, NODES - 1, 0, far_off, &(vw_slip){0});
    assert_true(solve(&graph) > 1.5);
    assert_false(graph.edges[NODES - 1].is_outvoted);
    vw_pose_graph_destroy(&graph);
}

static void a_correction_goes_where_the_camera_slipped(void **state)
{
    (void)state;
    vw_pose_graph graph = walk_ring(vw_pose_identity(), 25);
    assert_near(solve(&graph), 1, 0.01);
    close_ring(&graph, 1);
    assert_below(solve(&graph), 0.03);
    vw_pose_graph_destroy(&graph);
}

static void true_loops_outvote_a_false_one(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 10; trial++) {
        vw_pose_graph graph = walk_ring(vw_pose_identity(), 0);
        close_ring(&graph, 3);
        vw_pose error = random_pose(&seed, 0.3, 0.3);
        error.translation[trial % 3] = 1;
        join(&graph, NODES - 2, 2, error, &(vw_slip){0});
        assert_below(solve(&graph), 0.05);
        for (int i = 0; i < graph.edge_count; i++)
            assert_int_equal(graph.edges[i].is_outvoted, i == graph.edge_count - 1);
        vw_pose_graph_destroy(&graph);
    }
}

static void loops_and_fixed_nodes_shorten_the_way(void **state)
{
    (void)state;
    vw_pose_graph graph = walk_ring(vw_pose_identity(), 0);
    close_ring(&graph, 1);
    double travel[NODES];
    vw_pose_graph_travel(&graph, NODES - 1, false, travel);
    assert_true(travel[NODES - 1] == 0 && travel[0] > 20);
    vw_pose_graph_travel(&graph, NODES - 1, true, travel);
    assert_true(travel[0] < 0.5 && travel[NODES / 2] > 10);
    graph.nodes[NODES / 2].is_fixed = true;
    vw_pose_graph_travel(&graph, NODES - 1, true, travel);
    assert_below(travel[NODES / 2], 0.5);
    vw_pose_graph_destroy(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_envelope_solves_any_positive_system),
        cmocka_unit_test(exact_edges_bring_any_start_to_the_truth),
        cmocka_unit_test(a_single_loop_takes_up_a_large_drift),
        cmocka_unit_test(a_correction_goes_where_the_camera_slipped),
        cmocka_unit_test(true_loops_outvote_a_false_one),
        cmocka_unit_test(loops_and_fixed_nodes_shorten_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
