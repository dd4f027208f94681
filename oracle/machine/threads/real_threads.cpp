#include "oracle/machine/threads/real_threads.h"

#include "oracle/machine/trampoline.h"

#include <emmintrin.h>
#include <llvm/Support/Threading.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <random>
#include <thread>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr size_t kCacheLineSize = 64;

/// Threads leave it within nanoseconds of each other, which one that sleeps cannot offer.
class alignas(kCacheLineSize) SpinBarrier {
public:
  SpinBarrier(uint32_t threads, uint32_t patience) : threads_(threads), patience_(patience) {}

  void wait() {
    const uint64_t ticket = arrivals_.fetch_add(1, std::memory_order_acq_rel);
    const uint64_t everyone = (ticket / threads_ + 1) * threads_;
    for (uint32_t spins = 0; arrivals_.load(std::memory_order_acquire) < everyone; ++spins) {
      if (spins < patience_) {
        _mm_pause();
      } else {
        std::this_thread::yield();
      }
    }
  }

private:
  std::atomic<uint64_t> arrivals_ = 0;
  uint32_t threads_;
  uint32_t patience_;
};

/// The last thread to reach a barrier leaves it first. A random delay lets any of them lead.
void dawdle(std::minstd_rand &random) {
  constexpr uint32_t kLongestDelay = 512;
  for (auto left = random() % kLongestDelay; left != 0; --left) {
    asm volatile("");
  }
}

class Rounds {
public:
  Rounds(MachineCode &artifact, std::span<const Call> threads, const RoundBudget &budget)
      : barrier_(static_cast<uint32_t>(threads.size()),
                 availableCores() >= threads.size() ? budget.spins : 0),
        artifact_(artifact), invocations_(threads.size()), roundsLeft_(budget.rounds),
        deadline_(std::chrono::steady_clock::now() + budget.time) {
    for (size_t index = 0; index < threads.size(); ++index) {
      artifact.prepare(threads[index], invocations_[index]);
    }
    artifact.resetGlobals();
  }

  /// Thread 0 also keeps the count, while the others wait for the next round.
  void play(size_t thread) {
    MachineCode::Invocation &invocation = invocations_[thread];
    std::minstd_rand random(thread + 1);
    for (barrier_.wait(); !over_; barrier_.wait()) {
      dawdle(random);
      callEntry(invocation.entry, invocation.input.bytes.data(), invocation.results.data(), 0);
      barrier_.wait();
      if (thread == 0) {
        finishRound();
      }
    }
  }

  std::vector<Tally> tallies() const {
    std::vector<Tally> tallies;
    tallies.reserve(counts_.size());
    for (const auto &[images, rounds] : counts_) {
      tallies.push_back({{.results = images.first, .memory = images.second}, rounds});
    }
    return tallies;
  }

private:
  void finishRound() {
    auto &[results, memory] = images_;
    results.clear();
    for (const MachineCode::Invocation &invocation : invocations_) {
      results.insert(results.end(), invocation.results.begin(), invocation.results.end());
    }
    artifact_.readMemory(memory);
    ++counts_[images_];
    artifact_.resetGlobals();
    over_ = --roundsLeft_ == 0 || std::chrono::steady_clock::now() >= deadline_;
  }

  SpinBarrier barrier_;
  MachineCode &artifact_;
  std::vector<MachineCode::Invocation> invocations_;
  uint32_t roundsLeft_;
  bool over_ = false;
  std::chrono::steady_clock::time_point deadline_;
  /// Results and memory.
  std::pair<Bytes, Bytes> images_;
  std::map<std::pair<Bytes, Bytes>, uint32_t> counts_;
};

/// The cores that this process may run on, from its present one on, so that workers spread out.
std::vector<int> allowedCores() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int present = std::max(sched_getcpu(), 0);
  std::vector<int> cores;
  for (int distance = 0; distance < CPU_SETSIZE; ++distance) {
    if (const int core = (present + distance) % CPU_SETSIZE; CPU_ISSET(core, &allowed)) {
      cores.push_back(core);
    }
  }
  return cores;
}

/// On a busy machine, the scheduler would let the threads take turns on one core.
void pinTo(int core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  sched_setaffinity(0, sizeof only, &only);
}

} // namespace

std::vector<Tally> runOnRealThreads(MachineCode &artifact, std::span<const Call> threads,
                                    const RoundBudget &budget) {
  Rounds rounds(artifact, threads, budget);
  const std::vector<int> cores = allowedCores();
  std::vector<std::jthread> players;
  players.reserve(threads.size());
  for (size_t thread = 0; thread < threads.size(); ++thread) {
    players.emplace_back([&, thread] {
      if (!cores.empty()) {
        pinTo(cores[thread % cores.size()]);
      }
      rounds.play(thread);
    });
  }
  players.clear();
  return rounds.tallies();
}

unsigned availableCores() { return llvm::hardware_concurrency().compute_thread_count(); }

} // namespace lockstep::oracle
