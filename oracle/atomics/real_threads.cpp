#include "oracle/atomics/real_threads.h"

#include "oracle/engine/trampoline.h"

#include <emmintrin.h>
#include <llvm/Support/Threading.h>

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
  explicit SpinBarrier(uint32_t threads)
      : threads_(threads), patience_(availableCores() >= threads ? kSpinsBeforeYield : 0) {}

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
  static constexpr uint32_t kSpinsBeforeYield = 500;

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
  Rounds(InProcessArtifact &artifact, std::span<const Call> threads, const RoundBudget &budget)
      : barrier_(static_cast<uint32_t>(threads.size())), artifact_(artifact),
        invocations_(threads.size()), roundsLeft_(budget.rounds),
        deadline_(std::chrono::steady_clock::now() + budget.time) {
    for (size_t index = 0; index < threads.size(); ++index) {
      artifact.prepare(threads[index], invocations_[index]);
    }
    artifact.resetGlobals();
  }

  /// Thread 0 also keeps the count, while the others wait for the next round.
  void play(size_t thread) {
    InProcessArtifact::Invocation &invocation = invocations_[thread];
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
    for (const InProcessArtifact::Invocation &invocation : invocations_) {
      results.insert(results.end(), invocation.results.begin(), invocation.results.end());
    }
    artifact_.readMemory(memory);
    ++counts_[images_];
    artifact_.resetGlobals();
    over_ = --roundsLeft_ == 0 || std::chrono::steady_clock::now() >= deadline_;
  }

  SpinBarrier barrier_;
  InProcessArtifact &artifact_;
  std::vector<InProcessArtifact::Invocation> invocations_;
  uint32_t roundsLeft_;
  bool over_ = false;
  std::chrono::steady_clock::time_point deadline_;
  /// Results and memory.
  std::pair<Bytes, Bytes> images_;
  std::map<std::pair<Bytes, Bytes>, uint32_t> counts_;
};

} // namespace

std::vector<Tally> runOnRealThreads(InProcessArtifact &artifact, std::span<const Call> threads,
                                    const RoundBudget &budget) {
  Rounds rounds(artifact, threads, budget);
  {
    std::vector<std::jthread> others;
    for (size_t thread = 1; thread < threads.size(); ++thread) {
      others.emplace_back([&rounds, thread] { rounds.play(thread); });
    }
    rounds.play(0);
  }
  return rounds.tallies();
}

unsigned availableCores() { return llvm::hardware_concurrency().compute_thread_count(); }

} // namespace lockstep::oracle
