#include "oracle/machine/threads/litmus_text.h"

#include "backend/ir/bits.h"
#include "oracle/machine/threads/litmus_dialect.h"
#include "oracle/machine/threads/window_order.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <map>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kLitmusWord = 8;

/// Bytes by their addresses. Those that a wide access reaches outside the globals count as zero.
using ByteMap = std::map<uint64_t, uint8_t>;

/// What becomes one instruction of the test: an atomic instruction, or one part of any other.
struct LitmusStep {
  const MachineInstruction *instruction = nullptr;
  /// Positions in the thread's path.
  size_t first = 0;
  size_t end = 0;
  uint64_t address = 0;
  uint32_t size = 0;
  ByteMap read;
  ByteMap written;
  bool writes = false;
  bool failed = false;
};

uint64_t addressOfByte(const ThreadAutomaton::Stop &stop, size_t index) {
  return stop.access->address + stop.access->offsets[stop.begin + index];
}

std::vector<LitmusStep> operationsOf(const RecordedRun::Path &path) {
  std::vector<LitmusStep> operations;
  bool continues = false;
  for (const auto [index, access] : llvm::enumerate(path.accesses)) {
    const ThreadAutomaton::Stop &stop = *access.stop;
    const bool isAtomic = stop.instruction->kind != MachineInstruction::Kind::Ordinary;
    if (!continues) {
      const bool isWhole = isAtomic || stop.access->pieceEnds.size() == 1;
      operations.push_back(
          {.instruction = stop.instruction,
           .first = index,
           .address = isWhole ? stop.access->address : addressOfByte(stop, 0),
           .size = isWhole ? stop.access->size : static_cast<uint32_t>(stop.positions.size())});
    }
    LitmusStep &operation = operations.back();
    operation.end = index + 1;
    operation.writes = stop.writes;
    operation.failed = access.taken->failed;
    for (const auto [place, byte] : llvm::enumerate(access.taken->read)) {
      operation.read[addressOfByte(stop, place)] = byte;
    }
    for (const auto [place, byte] : llvm::enumerate(access.taken->written)) {
      operation.written[addressOfByte(stop, place)] = byte;
    }
    continues = isAtomic && access.taken->instructions.empty();
  }
  return operations;
}

/// One number for each word of the bytes.
std::vector<uint64_t> wordsIn(const ByteMap &bytes, uint64_t address, uint32_t size) {
  std::vector<uint64_t> words((size + kLitmusWord - 1) / kLitmusWord);
  for (const auto &[place, byte] : bytes) {
    if (const uint64_t offset = place - address; offset < size) {
      words[offset / kLitmusWord] |= uint64_t{byte} << (offset % kLitmusWord * kBitsPerByte);
    }
  }
  return words;
}

std::string typeOfSize(uint32_t size) {
  return fmt::format("uint{}_t", std::min(size, kLitmusWord) * kBitsPerByte);
}

class LitmusTest {
public:
  LitmusTest(const OrderingRules &rules, const LitmusDialect &dialect, const RecordedRun &run)
      : rules_(rules), dialect_(dialect), run_(run) {}

  std::string write() && {
    std::vector<std::vector<LitmusStep>> threads;
    for (const RecordedRun::Path &path : run_.threads) {
      threads.push_back(operationsOf(path));
      if (path.accesses.size() > WindowOrder::kCapacity ||
          !llvm::all_of(threads.back(), [&](const LitmusStep &each) { return cover(each); })) {
        return {};
      }
    }
    declareLocations();
    for (const auto [path, operations] : llvm::zip(run_.threads, threads)) {
      if (!addThread(path, operations)) {
        return {};
      }
    }
    return fmt::format("{} race\n\"The accesses, barriers and dependencies of a run that the "
                       "source forbids\"\n{}{{\n{}}}\n{}exists ({})\n",
                       dialect_.name(), isMixed_ ? "Variant=mixed\n" : "", declarations_,
                       formatColumns(columns_, " ;"), fmt::join(conditions_, " /\\ "));
  }

private:
  /// What is known of the thread that is being written.
  struct Writing {
    size_t number = 0;
    uint32_t usedRegisters = 0;
    std::map<uint64_t, uint32_t> addressRegisters;
    /// By position in the path.
    std::map<size_t, uint32_t> resultRegisters;
    WindowOrder::Set branchedOn = 0;
  };

  /// A location is the widest access that holds its bytes.
  bool cover(const LitmusStep &operation) {
    if (!std::has_single_bit(operation.size) || operation.address % operation.size != 0 ||
        operation.size > 2 * kLitmusWord) {
      return false;
    }
    const auto found = locationOf(operation.address);
    if (found != locations_.end() && found->second >= operation.size) {
      return true;
    }
    locations_.erase(locations_.lower_bound(operation.address),
                     locations_.lower_bound(operation.address + operation.size));
    locations_[operation.address] = operation.size;
    return true;
  }

  std::map<uint64_t, uint32_t>::iterator locationOf(uint64_t address) {
    return llvm::find_if(locations_,
                         [&](const auto &each) { return address - each.first < each.second; });
  }

  std::string nameOfLocation(uint64_t address) {
    return fmt::format("m{}", std::distance(locations_.begin(), locationOf(address)));
  }

  void declareLocations() {
    ByteMap initial;
    ByteMap last;
    for (const RecordedRun::Path &path : run_.threads) {
      for (const RecordedRun::Access &access : path.accesses) {
        for (const auto [index, position] : llvm::enumerate(access.stop->positions)) {
          initial[addressOfByte(*access.stop, index)] = run_.initialMemory[position];
          last[addressOfByte(*access.stop, index)] = run_.finalMemory[position];
        }
      }
    }
    for (const auto [address, size] : locations_) {
      const std::string name = nameOfLocation(address);
      const bool isArray = size > kLitmusWord;
      declarations_ +=
          fmt::format(fmt::runtime(isArray ? "{} {}[2]={{{:#x}}};\n" : "{} {}={:#x};\n"),
                      typeOfSize(size), name, fmt::join(wordsIn(initial, address, size), ","));
      for (const auto [index, word] : llvm::enumerate(wordsIn(last, address, size))) {
        const std::string element = isArray ? fmt::format("[{}]", index) : "";
        conditions_.push_back(fmt::format("{}{}={:#x}", name, element, word));
      }
    }
  }

  bool addThread(const RecordedRun::Path &path, std::span<const LitmusStep> operations) {
    thread_ = {.number = columns_.size()};
    columns_.push_back({fmt::format("P{}", thread_.number)});
    WindowOrder order(rules_);
    std::span<const RunInstruction> between;
    for (const LitmusStep &operation : operations) {
      WindowOrder::Demands demands;
      for (size_t index = operation.first; index != operation.end; ++index) {
        demands = order.add(*path.accesses[index].stop);
        order.follow(*path.accesses[index].taken);
      }
      forEachSource(demands.control & ~std::exchange(thread_.branchedOn, demands.control),
                    [&](uint32_t source) { dialect_.addBranch(columns_.back(), source); });
      addBarriers(between);
      if (!addOperation(operation, demands)) {
        return false;
      }
      between = path.accesses[operation.end - 1].taken->instructions;
      between = between.subspan(between.empty() ? 0 : 1);
    }
    declarations_ += operations.empty() ? "" : "\n";
    return true;
  }

  void addBarriers(std::span<const RunInstruction> steps) {
    for (const RunInstruction &step : steps) {
      const MachineInstruction &instruction = *step.instruction;
      if (instruction.barrier != 0 || instruction.kind == MachineInstruction::Kind::Refetch) {
        dialect_.addBarrier(columns_.back(), instruction);
      }
    }
  }

  void forEachSource(WindowOrder::Set sources, llvm::function_ref<void(uint32_t)> visit) const {
    for (const auto [index, number] : thread_.resultRegisters) {
      if ((sources >> index & 1U) != 0) {
        visit(number);
      }
    }
  }

  /// Past the last register, it gives the last again, and the test is given up.
  uint32_t newRegister() { return std::min(thread_.usedRegisters++, dialect_.registerCount() - 1); }

  std::string nameOfRegister(uint32_t number) const {
    return fmt::format("{}:{}", thread_.number, dialect_.registerName(number));
  }

  uint32_t addressRegisterFor(uint64_t location, WindowOrder::Set sources) {
    if (sources == 0 && thread_.addressRegisters.contains(location)) {
      return thread_.addressRegisters[location];
    }
    const uint32_t number = newRegister();
    declarations_ += fmt::format("{}={}; ", nameOfRegister(number), nameOfLocation(location));
    forEachSource(
        sources, [&](uint32_t source) { dialect_.addDependency(columns_.back(), number, source); });
    if (sources == 0) {
      thread_.addressRegisters[location] = number;
    }
    return number;
  }

  void addResults(const LitmusStep &operation, LitmusAccess &access) {
    for (const uint64_t word : wordsIn(operation.read, operation.address, operation.size)) {
      const std::string name = nameOfRegister(access.results.emplace_back(newRegister()));
      // A compare-and-swap of a pair expects this value.
      const bool expects = operation.writes && operation.size > kLitmusWord;
      declarations_ += fmt::format("{} {}{}; ", typeOfSize(operation.size), name,
                                   expects ? fmt::format("={:#x}", word) : "");
      if (!operation.instruction->discardsRead || !operation.writes) {
        conditions_.push_back(fmt::format("{}={:#x}", name, word));
      }
    }
  }

  void addValues(const LitmusStep &operation, WindowOrder::Set sources, LitmusAccess &access) {
    for (const uint64_t word : wordsIn(operation.written, operation.address, operation.size)) {
      const uint32_t number = access.values.emplace_back(newRegister());
      declarations_ += fmt::format("uint64_t {}={:#x}; ", nameOfRegister(number), word);
      forEachSource(sources, [&](uint32_t source) {
        dialect_.addDependency(columns_.back(), number, source);
      });
    }
  }

  bool addOperation(const LitmusStep &operation, const WindowOrder::Demands &demands) {
    const auto [location, size] = *locationOf(operation.address);
    isMixed_ = isMixed_ || std::min(size, kLitmusWord) != std::min(operation.size, kLitmusWord);
    LitmusAccess access{operation.instruction, operation.size,
                        addressRegisterFor(location, demands.address.flow),
                        static_cast<uint32_t>(operation.address - location)};
    // A pair starts at an even register.
    thread_.usedRegisters += operation.size > kLitmusWord ? thread_.usedRegisters % 2 : 0;
    if (!operation.read.empty()) {
      addResults(operation, access);
    }
    if (operation.writes) {
      addValues(operation, demands.data.flow, access);
    }
    if (operation.instruction->kind == MachineInstruction::Kind::StoreConditional) {
      access.status = thread_.resultRegisters[operation.first] = newRegister();
      conditions_.push_back(
          fmt::format("{}={}", nameOfRegister(access.status), operation.failed ? 1 : 0));
    } else if (!access.results.empty()) {
      thread_.resultRegisters[operation.first] = access.results.front();
    }
    return dialect_.addAccess(columns_.back(), access) &&
           thread_.usedRegisters <= dialect_.registerCount();
  }

  const OrderingRules &rules_;
  const LitmusDialect &dialect_;
  const RecordedRun &run_;
  /// Their sizes, by address.
  std::map<uint64_t, uint32_t> locations_;
  bool isMixed_ = false;
  Writing thread_;
  std::string declarations_;
  std::vector<Column> columns_;
  std::vector<std::string> conditions_;
};

} // namespace

std::string formatLitmusTest(const OrderingRules &rules, const RecordedRun &run) {
  const std::unique_ptr<LitmusDialect> dialect = LitmusDialect::of(rules.dialect);
  return dialect ? LitmusTest(rules, *dialect, run).write() : std::string();
}

} // namespace lockstep::oracle
