/* Adds up the workers' partial sums, in a fixed order. A thread block has adjacent runs of one slot
 * along x, and along y shares that slot's workers out. */
#include "sparse/conv_pass.h"
#include "sparse/piece.h"

typedef struct __align__(VECTOR_BYTES) run
{
    real at[TOTAL_RUN];
}
run;

VW_INLINE void add_run(run *sum, run term)
{
    VW_UNROLL
    for (int i = 0; i < TOTAL_RUN; i++)
        sum->at[i] += term.at[i];
}

VW_KERNEL(TOTAL_THREADS) total_products(VW_ARGUMENT products_pass pass)
{
    __shared__ run shares[TOTAL_THREADS];
    const int blocks_per_slot = gridDim.x / pass.pairs.slots;
    const int slot = blockIdx.x / blocks_per_slot;
    const int first_value = (blockIdx.x % blocks_per_slot * blockDim.x + threadIdx.x) * TOTAL_RUN;
    const int input = first_value / pass.partial_columns;
    const int output = first_value % pass.partial_columns;
    const bool wanted = input < pass.inputs && output < pass.outputs;

    run sum = {};
    const real *partial = (const real *)pass.partial_sums + first_value;
    const int end = wanted ? first_worker(&pass, slot + 1) * pass.phases : 0;
#pragma unroll 4
    for (int part = first_worker(&pass, slot) * pass.phases + threadIdx.y; part < end;
         part += blockDim.y)
        add_run(&sum, *(const run *)(partial + part * pass.partial_size));
    shares[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || !wanted)
        return;

    for (int other = 1; other < blockDim.y; other++)
        add_run(&sum, shares[other * blockDim.x + threadIdx.x]);
    char *sums = pass.sums.data + slot * pass.sums.pitch;
    VW_UNROLL
    for (int i = 0; i < TOTAL_RUN; i++)
        if (output + i < pass.outputs)
            store_value(sums, pass.sums.dtype, input * pass.outputs + output + i, sum.at[i]);
}
