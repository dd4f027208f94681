#include "oracle/tests/support/unruly_engines.h"

#include "backend/ir/try.h"
#include "oracle/tests/support/faulty_engines.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <list>
#include <thread>

namespace lockstep::oracle {
namespace {

using namespace std::chrono_literals;

/// A loop that only reads a constant is undefined, and the optimiser removes it.
const volatile bool forever = true;

void waitForSpinningChild(const std::string &file) {
  const pid_t child = fork();
  if (child == 0) {
    setsid();
    while (forever) {
    }
  }
  std::ofstream(file + ".partial") << child;
  std::filesystem::rename(file + ".partial", file);
  waitpid(child, nullptr, 0);
}

void misbehaveForGood(const std::string &misdeed) {
  std::list<std::string> hoard;
  while (forever) {
    if (misdeed == "flood") {
      std::cerr << std::string(1000, 'x');
    } else if (misdeed == "hog") {
      hoard.emplace_back(1 << 20, 'x');
    } else {
      pause();
    }
  }
}

class UnrulyEngine final : public Engine {
public:
  UnrulyEngine(const EngineSpec &spec, std::unique_ptr<Engine> base)
      : info_(base->info()), misdeed_(spec.options.front()), always_(spec.text.contains(",always")),
        base_(std::move(base)) {
    info_.spec = spec.text;
  }

  const EngineInfo &info() const override { return info_; }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) override {
    if (always_ || toString(subject.module).contains("= mul ")) {
      if (misdeed_.key == "quit" && compiled_ >= std::stoi(misdeed_.value)) {
        return std::unexpected(Failure{Failure::Kind::Unsupported, "the licence has run out"});
      }
      misbehave();
    }
    ++compiled_;
    return base_->compile(subject, request);
  }

  std::vector<ReproFile> reproduce(const ReproRequest & /*request*/) const override {
    if (misdeed_.key != "script") {
      return {};
    }
    return {{"repro.txt", misdeed_.value},
            {"repro.sh", "#!/bin/sh\necho noise\nexit $(cat \"${0%/*}/repro.txt\")\n", true}};
  }

private:
  void misbehave() const {
    const auto &[key, value] = misdeed_;
    if (key == "abort") {
      std::cout << "about to give up" << std::endl; // NOLINT(performance-avoid-endl)
      std::cerr << "no rule for mul\n";
      std::abort();
    } else if (key == "exit") {
      _exit(3);
    } else if (key == "block" || key == "flood" || key == "hog") {
      misbehaveForGood(key);
    } else if (key == "slow") {
      std::this_thread::sleep_for(20ms);
    } else if (key == "child") {
      waitForSpinningChild(value);
    } else if (key == "once" && !std::filesystem::exists(value)) {
      std::ofstream(value).close();
      std::abort();
    } else if (key == "worn" && compiled_ >= std::stoi(value)) {
      std::abort();
    }
  }

  EngineInfo info_;
  EngineSpec::Option misdeed_;
  bool always_;
  std::unique_ptr<Engine> base_;
  int compiled_ = 0;
};

Result<std::unique_ptr<Engine>> createUnruly(const EngineSpec &spec) {
  if (spec.options.empty()) {
    return fail("unruly needs a misdeed");
  }
  llvm::StringRef base =
      spec.options.back().key == "base" ? spec.options.back().value.c_str() : "[native:O0]";
  base = base.drop_front().drop_back();
  return std::make_unique<UnrulyEngine>(spec, LOCKSTEP_TRY(faultyRegistry().create(base)));
}

} // namespace

EngineRegistry unrulyRegistry() {
  EngineRegistry registry = faultyRegistry();
  registry.add({.name = "unruly",
                .summary = "an engine that misbehaves as a process",
                .options = "see unruly_engines.h",
                .create = createUnruly});
  return registry;
}

} // namespace lockstep::oracle
