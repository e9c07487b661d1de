// The planner and the timetable together, on devices that exist only in virtual time.

#include "dsp/base/clock.h"
#include "dsp/plan/noise.h"
#include "dsp/plan/timetable.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum {
    RATE = BF_NOISE_RATE,
    MOST_STAGES = 256,
    MOST_PENDING = 64, // jobs of one stage
};

static const struct {
    double bandwidth;
    double memory;
} cards[] = {{35e9, 4e9}, {280e9, 8e9}, {850e9, 24e9}, {2500e9, 80e9}};

typedef struct {
    BfTicket ticket; // first, so that a burst leads to its job
    uint64_t deadline;
} Job;

typedef struct {
    BfJobCut cut;
    uint32_t block;
    uint32_t call;
    uint64_t allowance;
    uint64_t offset; // of its instance's clock
    uint64_t submitted;
    uint64_t next; // when its next job is submitted
    Job jobs[MOST_PENDING];
} Stage;

typedef struct {
    BfDeviceCosts costs;
    BfDeviceShare taken;
    Random random;
    size_t stage_count;
    Stage stages[MOST_STAGES];
    BfTimetable table;
    bool keeps_order; // of arrival, as a device does that is given each job whole

    uint64_t busy_until;
    uint64_t ends[BF_MAX_BATCHES];
    Job* completes[BF_MAX_BATCHES];
    uint64_t jobs;
    uint64_t missed;
} World;

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)(seconds * (double)BF_SECOND);
}

static World* world_new(size_t card, uint64_t salt)
{
    World* world = calloc(1, sizeof *world);
    ck_assert_ptr_nonnull(world);
    const double bandwidth = cards[card].bandwidth;
    world->random = random_new(salt);
    world->table.horizon = bf_horizon_for(INFINITY);
    world->costs = (BfDeviceCosts){
        .round_trip = 3e-4,
        .host_job = 5e-5,
        .transfer_byte = 2e-10,
        .fft_frame = 64 / bandwidth,
        .multiply_byte = 1 / bandwidth,
        .launch = 5e-6,
        .width = (uint32_t)(bandwidth / 2e7),
        .memory = (uint64_t)cards[card].memory,
        .largest_buffer = 1U << 30,
    };
    return world;
}

static BfDimensions dimensions_of(uint32_t inputs, uint32_t outputs, uint32_t paths, uint32_t taps)
{
    BfDimensions dimensions = bf_noise_dimensions((BfNoiseShape){1, paths, true, taps});
    dimensions.inputs = inputs;
    dimensions.outputs = outputs;
    return dimensions;
}

// A job is submitted in the call that completes its block.
static uint64_t time_of_next_job(const Stage* stage)
{
    const uint64_t calls = ((stage->submitted + 1) * stage->block + stage->call - 1) / stage->call;
    return stage->offset + calls * stage->call * BF_SECOND / RATE;
}

static BfPlan add_instance(World* world, BfDimensions dimensions, BfPlanRequest request,
                           uint64_t offset)
{
    request.device = &world->costs;
    request.taken = world->taken;
    const BfPlan plan = bf_plan(&dimensions, &request);
    world->taken.load += plan.device.load;
    world->taken.memory += plan.device.memory;
    ck_assert_uint_le(world->taken.memory, world->costs.memory);
    for (const BfStage* at = plan.stages; at < plan.stages + plan.stage_count; ++at) {
        if (at->place != BF_PLACE_DEVICE) {
            continue;
        }
        ck_assert_uint_lt(world->stage_count, MOST_STAGES);
        ck_assert_double_lt(at->allowance * RATE, bf_plan_slack(&plan, at));
        const BfJobSize size = bf_job_size(&dimensions, at);
        Stage* stage = &world->stages[world->stage_count++];
        *stage = (Stage){bf_cut_job(&size, at, &world->costs), at->block, request.block,
                         nanoseconds(at->allowance), .offset = offset};
        stage->next = time_of_next_job(stage);
        const uint64_t horizon = bf_horizon_for(at->allowance);
        world->table.horizon = horizon < world->table.horizon ? horizon : world->table.horizon;
    }
    return plan;
}

// Returns when the next job comes.
static uint64_t submit_jobs(World* world, uint64_t now)
{
    uint64_t soonest = BF_FOREVER;
    for (Stage* stage = world->stages + world->stage_count; stage-- > world->stages;) {
        for (; stage->next <= now; stage->next = time_of_next_job(stage)) {
            Job* job = &stage->jobs[stage->submitted++ % MOST_PENDING];
            ck_assert_uint_eq(job->deadline, 0);
            job->deadline = stage->next + stage->allowance;
            bf_timetable_add(&world->table, &job->ticket, stage, &stage->cut,
                             world->keeps_order ? now : now + stage->allowance);
        }
        soonest = stage->next < soonest ? stage->next : soonest;
    }
    return soonest;
}

static void seal(World* world, uint64_t now, Job* job)
{
    const uint64_t batch = bf_timetable_seal(&world->table, now) % BF_MAX_BATCHES;
    world->ends[batch] = world->busy_until;
    world->completes[batch] = job;
}

// Bursts take from 80% to 110% of what was measured.
static void tend(World* world, uint64_t now)
{
    BfTimetable* table = &world->table;
    while (table->finished < table->sealed &&
           world->ends[table->finished % BF_MAX_BATCHES] <= now) {
        Job* job = world->completes[table->finished % BF_MAX_BATCHES];
        bf_timetable_finish(table, now);
        if (job) {
            ++world->jobs;
            world->missed += now + nanoseconds(world->costs.round_trip / 2) > job->deadline;
            job->deadline = 0;
        }
    }
    bool is_open = false;
    for (BfBurst burst; bf_timetable_take(table, now, &burst); is_open = !burst.ends_job) {
        const double error = 0.95 + 0.15 * random_sample(&world->random);
        world->busy_until = (now > world->busy_until ? now : world->busy_until) +
                            nanoseconds(error * burst.ticket->cut->seconds[burst.work]);
        if (burst.ends_job) {
            seal(world, now, (Job*)burst.ticket);
        }
    }
    if (is_open) {
        seal(world, now, NULL);
    }
}

// The helper hears of a job up to half a round trip late, and oversleeps by up to 50 µs.
static void run(World* world)
{
    uint32_t longest = RATE / 4;
    for (size_t s = 0; s < world->stage_count; ++s) {
        longest = world->stages[s].block > longest ? world->stages[s].block : longest;
    }
    const uint32_t crossing = (uint32_t)nanoseconds(world->costs.round_trip / 2);
    uint64_t now = 0;
    while (world->stage_count && now < 3 * BF_SECOND * longest / RATE) {
        const uint64_t job = submit_jobs(world, now) + random_below(&world->random, crossing);
        tend(world, now);
        const uint64_t look = bf_timetable_next_look(&world->table, now);
        now = look < job ? look + random_below(&world->random, 50000) : job;
    }
    for (const BfTicket* left = world->table.waiting; left; left = left->next) {
        world->missed += ((const Job*)left)->deadline < now;
    }
}

static void add_random_instance(World* world, uint32_t block, uint32_t most_bits, bool in_step)
{
    Random* random = &world->random;
    const uint32_t inputs = 1 + random_below(random, 2U << random_below(random, most_bits));
    const uint32_t outputs = 1 + random_below(random, 2U << random_below(random, most_bits));
    const uint32_t dense = inputs * outputs;
    const uint32_t paths = random_below(random, 3) ? dense : 1 + random_below(random, dense);
    const uint32_t taps = 1000 + random_below(random, 16000U << random_below(random, 6));
    const BfPlanRequest request = {
        .block = block,
        .latency = block * random_below(random, 3),
        .threads = 8,
        .prefer_device = random_below(random, 2),
        .no_standby = random_below(random, 3) == 0,
    };
    BfDimensions dimensions = dimensions_of(inputs, outputs, paths, taps);
    // Every job of a movable one is played here as the first of a fade.
    dimensions.reach = random_below(random, 4) ? 0 : taps;
    add_instance(world, dimensions, request, in_step ? 0 : random_below(random, 100000000));
}

START_TEST(no_plan_that_is_accepted_misses_a_deadline)
{
    static const uint32_t blocks[] = {32, 64, 96, 128, 256, 441, 512, 1024};
    double fullest = 0;
    for (uint32_t round = 0; round < (IS_SANITIZED ? 3 : 24); ++round) {
        World* world = world_new((size_t)_i, 100 * (uint64_t)_i + round);
        const uint32_t block = blocks[random_below(&world->random, 8)];
        // A few large matrices, or many small ones and then a large one to fill the device.
        for (uint32_t n = round % 3 ? 3 : 24; n > 0; --n) {
            add_random_instance(world, block, n > 3 ? 3 : 8, round % 2 == 0);
        }
        add_instance(world, dimensions_of(128, 128, 128 * 128, RATE),
                     (BfPlanRequest){block, .threads = 8, .prefer_device = true}, 0);
        ck_assert_double_le(world->taken.load, BF_DEVICE_BUDGET + 1e-9);
        fullest = fmax(fullest, world->taken.load);
        run(world);
        ck_assert_uint_gt(world->jobs, 0);
        ck_assert_msg(world->missed == 0, "round %u missed %lu", round,
                      (unsigned long)world->missed);
        free(world);
    }
    ck_assert_double_gt(fullest, BF_DEVICE_BUDGET / 2);
}
END_TEST

START_TEST(the_largest_matrix_fits_the_largest_card_but_only_by_deadline)
{
    World* world = world_new(3, 0);
    world->keeps_order = _i;
    const BfPlanRequest request = {256, 256, .threads = 16, .no_standby = true};
    const BfPlan plan = add_instance(world, dimensions_of(256, 256, 256 * 256, RATE), request, 0);
    ck_assert_double_eq_tol(bf_plan_device_share(&plan, RATE), 1, 1e-9);
    ck_assert_double_lt(plan.load, 1);
    ck_assert_uint_lt(plan.memory, 256ULL * 256 * RATE);
    run(world);
    ck_assert(world->keeps_order ? world->missed > 0 : world->missed == 0);
    free(world);
}
END_TEST

START_TEST(a_device_that_stalls_is_given_no_more)
{
    const BfJobCut cut = {.bursts = {1, 1, 100, 1, 1}, .seconds = {1e-3, 1e-3, 1e-3, 1e-3, 1e-3}};
    BfTimetable table = {.horizon = 500000};
    BfTicket ticket;
    bf_timetable_add(&table, &ticket, NULL, &cut, BF_SECOND);
    uint32_t given = 0;
    for (uint64_t now = 0; now < BF_SECOND; now = bf_timetable_next_look(&table, now)) {
        for (BfBurst burst; bf_timetable_take(&table, now, &burst); ++given) {
            bf_timetable_seal(&table, now);
        }
    }
    ck_assert_uint_eq(given, 2);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, no_plan_that_is_accepted_misses_a_deadline, 0, 4);
    tcase_add_loop_test(tests, the_largest_matrix_fits_the_largest_card_but_only_by_deadline, 0, 2);
    tcase_add_test(tests, a_device_that_stalls_is_given_no_more);
}
