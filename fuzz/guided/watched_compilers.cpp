#include "fuzz/guided/watched_compilers.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using oracle::IndexedFile;
using oracle::IndexedFunction;

constexpr size_t kMostPassesKept = 60;
constexpr size_t kMostUnreachedKept = 30;
/// A pass of which fewer than one block in so many is reached has only been set up.
constexpr uint64_t kRunningPassOdds = 10;

template <typename T, typename Size>
void keepLargest(std::vector<T> &items, size_t most, Size size) {
  const auto end = items.begin() + std::min(most, items.size());
  std::ranges::partial_sort(items, end, std::greater(), size);
  items.erase(end, items.end());
}

} // namespace

Result<WatchedCompilers> WatchedCompilers::create(const oracle::EngineRegistry &registry,
                                                  std::span<const std::string> specs,
                                                  const std::optional<std::string> &aim) {
  WatchedCompilers watched;
  std::vector<IndexedFile> files;
  for (const std::string &spec : specs) {
    const std::unique_ptr<oracle::Engine> engine = LOCKSTEP_TRY(createEngine(registry, spec));
    if (const oracle::Watchable *watchable = engine->watchable()) {
      if (const Result<void> added = watched.addEngine(spec, *watchable, files); !added) {
        watched.noteProblem(spec, added.error());
      }
    }
  }
  if (!watched.compilers_.empty()) {
    if (Result<oracle::BlockMap> map = oracle::BlockMap::create(std::move(files))) {
      watched.map_ = std::move(*map);
      for (const IndexedFile &file : watched.map_->files()) {
        watched.passes_.push_back(passesOf(file.index.functions));
      }
    } else {
      for (const std::string &spec : watched.engines()) {
        watched.noteProblem(spec, map.error());
      }
      watched.compilers_.clear();
    }
  }
  if (aim) {
    LOCKSTEP_TRY(watched.aimAt(*aim));
  }
  return watched;
}

void WatchedCompilers::noteProblem(const std::string &spec, const Error &error) {
  problems_.push_back(
      fmt::format("no coverage of {}, as no breakpoints can be set: {}", spec, error.message));
}

Result<void> WatchedCompilers::addEngine(const std::string &spec, const oracle::Watchable &engine,
                                         std::vector<IndexedFile> &files) {
  std::vector<size_t> own;
  for (const oracle::CompilerFile &file : LOCKSTEP_TRY(engine.compilerFiles())) {
    const auto found = std::ranges::find_if(files, [&](const IndexedFile &each) {
      std::error_code ignored;
      return std::filesystem::equivalent(each.file.path, file.path, ignored);
    });
    const size_t position = found - files.begin();
    if (position == files.size()) {
      files.push_back(LOCKSTEP_TRY(IndexedFile::open(file)));
    }
    files[position].file.isInProcess |= file.isInProcess;
    if (!llvm::is_contained(own, position)) {
      own.push_back(position);
    }
  }
  const auto same = std::ranges::find(compilers_, own, &Compiler::files);
  (same != compilers_.end() ? *same : compilers_.emplace_back(Compiler{.files = own}))
      .engines.push_back(spec);
  return {};
}

std::vector<std::string> WatchedCompilers::engines() const {
  std::vector<std::string> specs;
  for (const Compiler &compiler : compilers_) {
    llvm::append_range(specs, compiler.engines);
  }
  return specs;
}

Result<void> WatchedCompilers::aimAt(const std::string &pattern) {
  const llvm::Regex regex(pattern);
  if (std::string error; !regex.isValid(error)) {
    return fail(fmt::format("--aim: '{}' is not a regular expression: {}", pattern, error));
  }
  if (!map_) {
    return fail("--aim needs an engine that gives coverage: native, llvm or llvm-N" +
                (problems_.empty() ? "" : "; there is " + problems_.front()));
  }
  aimedAt_.resize(map_->blockCount());
  bool matchesAny = false;
  for (const IndexedFile &file : map_->files()) {
    aimedFunctions_.emplace_back();
    for (const IndexedFunction &function : file.index.functions) {
      if (isNamedBy(regex, function)) {
        matchesAny = true;
        aimedFunctions_.back().push_back(&function);
        std::fill_n(aimedAt_.begin() + file.firstBlock + function.firstBlock, function.blockCount,
                    true);
      }
    }
  }
  if (!matchesAny) {
    return fail(fmt::format(
        "--aim: no function or source file of the compiler matches '{}'. A function may have been "
        "inlined, and a stripped LLVM has most of its names only where llvm-N-dev is installed",
        pattern));
  }
  return {};
}

void WatchedCompilers::addDetail(const Compiler &compiler, BlockTally &tally) const {
  llvm::StringMap<BlockCount> byPass;
  std::vector<std::pair<const IndexedFunction *, const std::string *>> unreached;
  for (const size_t position : compiler.files) {
    const IndexedFile &file = map_->files()[position];
    for (const auto &[function, pass] : llvm::zip(file.index.functions, passes_[position])) {
      if (pass.empty()) {
        continue;
      }
      const uint32_t reached =
          map_->countClaimed(file.firstBlock + function.firstBlock, function.blockCount);
      BlockCount &count = byPass[pass];
      count.reached += reached;
      count.all += function.blockCount;
      if (reached == 0 && !function.symbol.empty()) {
        unreached.emplace_back(&function, &pass);
      }
    }
  }
  for (const auto &[pass, count] : byPass) {
    if (count.reached != 0) {
      tally.passes.push_back({pass.str(), count});
    }
  }
  keepLargest(tally.passes, kMostPassesKept,
              [](const PassTally &each) { return each.blocks.reached; });
  std::erase_if(unreached, [&](const auto &each) {
    const BlockCount &count = byPass[*each.second];
    return count.reached * kRunningPassOdds < count.all;
  });
  keepLargest(unreached, kMostUnreachedKept,
              [](const auto &each) { return each.first->blockCount; });
  for (const auto &[function, pass] : unreached) {
    tally.unreached.push_back({functionNameOf(function->symbol), *pass, function->blockCount});
  }
}

std::vector<BlockTally> WatchedCompilers::tallies(bool inDetail) const {
  std::vector<BlockTally> tallies;
  for (const Compiler &compiler : compilers_) {
    BlockTally &tally = tallies.emplace_back(BlockTally{.engines = compiler.engines});
    for (const size_t position : compiler.files) {
      const IndexedFile &file = map_->files()[position];
      tally.blocks.reached += map_->countClaimed(file.firstBlock, file.index.heads.size());
      tally.blocks.all += file.index.heads.size();
      for (size_t index = 0; !aimedAt_.empty() && index < aimedFunctions_[position].size();
           ++index) {
        const IndexedFunction &function = *aimedFunctions_[position][index];
        tally.aimedAt.reached +=
            map_->countClaimed(file.firstBlock + function.firstBlock, function.blockCount);
        tally.aimedAt.all += function.blockCount;
      }
    }
    if (inDetail) {
      addDetail(compiler, tally);
    }
  }
  return tallies;
}

} // namespace lockstep::fuzz
