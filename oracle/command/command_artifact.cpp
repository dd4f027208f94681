#include "oracle/command/command_artifact.h"

#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <optional>
#include <utility>

// Our side of the protocol in docs/engine-files.md.
namespace lockstep::oracle {
namespace {

using Step = std::expected<void, Failure>;

constexpr llvm::StringLiteral kGreeting = "lockstep 1 ";
constexpr llvm::StringLiteral kCanaryInput = "0123456789abcdef";
constexpr unsigned kHexadecimal = 16;
constexpr size_t kLongestQuote = 80;

std::optional<Bytes> bytesOf(llvm::StringRef digits) {
  std::string bytes;
  if (digits.size() % 2 != 0 || !llvm::tryGetFromHex(digits, bytes)) {
    return std::nullopt;
  }
  return Bytes(bytes.begin(), bytes.end());
}

/// A line of the driver: a word, perhaps a number, and bytes.
struct Reply {
  std::string word;
  uint32_t number = 0;
  Bytes bytes;
};

std::optional<Reply> parseReply(llvm::StringRef line) {
  auto [word, rest] = line.split(' ');
  Reply reply{word.str()};
  if ((word == "exit" || word == "changed") &&
      (rest.consumeInteger(kHexadecimal, reply.number) || !rest.consume_front(" "))) {
    return std::nullopt;
  }
  std::optional<Bytes> bytes = bytesOf(rest);
  if (!bytes) {
    return std::nullopt;
  }
  reply.bytes = *std::move(bytes);
  return reply;
}

/// The same words whatever the case, so that it is one finding.
Failure brokenDriver(Failure cause) {
  cause.message = "the driver is broken\n" + cause.message;
  return cause;
}

class CommandArtifact final : public Artifact {
public:
  CommandArtifact(const Toolchain &toolchain, const Case &subject, DrivenModule driven,
                  WorkFolder work, bool fellBack)
      : toolchain_(toolchain), module_(subject.module), driven_(std::move(driven)),
        layout_(memoryLayout(module_)), work_(std::move(work)), fellBack_(fellBack) {}

  Step start() {
    const EngineFile &file = toolchain_.file();
    process_.emplace(toolchain_.expand(file.run, work_.path()), work_.path(), file.limits,
                     Process::Errors::Apart);
    std::string noise;
    while (const std::optional<std::string> line = process_->readLine()) {
      if (const size_t position = line->find(kGreeting); position != std::string::npos) {
        return readTable(line->substr(position + kGreeting.size()));
      }
      noise += *line + "\n";
    }
    Completion completion{process_->finish()};
    completion.output = process_->errors() + noise;
    if (!completion.ending.succeeded() &&
        (file.runMayCompile || completion.ending.kind == Ending::Kind::NotStarted)) {
      return std::unexpected(toolchain_.compileFailure(file.run, completion, work_.path()));
    }
    return std::unexpected(brokenDriver(runFailure(completion)));
  }

  /// A failure of the compiled code belongs to a call, so it waits for the first.
  void failFirstCall(Failure failure) { startFailure_ = std::move(failure); }

  Step run(std::span<const Call> calls, const Sink &sink) override {
    if (startFailure_) {
      return std::unexpected(*startFailure_);
    }
    if (!process_) {
      LOCKSTEP_TRY(start());
    }
    Step result = converse(calls, sink);
    process_.reset();
    return result;
  }

  const Addresses &addresses() const override { return addresses_; }
  bool fellBack() const override { return fellBack_; }

private:
  Step readTable(const std::string &digits) {
    const std::optional<Bytes> bytes = bytesOf(digits);
    const uint32_t size = kPtr.storeSize();
    if (!bytes || bytes->size() != driven_.tableSize * size) {
      return std::unexpected(brokenDriver(unreadable(digits)));
    }
    table_.clear();
    for (uint32_t index = 0; index < driven_.tableSize; ++index) {
      table_.push_back(static_cast<uint64_t>(readBits(*bytes, index * size, size)));
    }
    const auto functions = table_.begin() + module_.globalCount();
    addresses_ = {{table_.begin(), functions}, {functions, functions + module_.functionCount()}};
    return {};
  }

  uint32_t resultSize(const Call &call) const {
    return imageSize(resultTypes(module_, call.function));
  }

  std::string requestsFor(std::span<const Call> calls) const {
    std::string text = fmt::format("call {:x} {:x} {}\n", table_[driven_.canary], kCanarySize,
                                   kCanaryInput.data());
    for (const GlobalExtent &extent : layout_) {
      text += fmt::format("watch {:x} {:x}\n", table_[extent.global.index], extent.size);
    }
    Input input;
    for (const Call &call : calls) {
      writeInput(call, input);
      for (const Relocation &pointer : input.pointers) {
        writeBits(input.bytes, pointer.position, kPtr.storeSize(), addresses_.of(pointer.target));
      }
      text += fmt::format("call {:x} {:x} {}\n", table_[driven_.entries[call.function.index]],
                          resultSize(call), llvm::toHex(input.bytes, true));
    }
    return text;
  }

  Step converse(std::span<const Call> calls, const Sink &sink) {
    process_->send(requestsFor(calls));
    if (const Step canary = expectLine("done " + kCanaryInput.str()); !canary) {
      return std::unexpected(brokenDriver(canary.error()));
    }
    const Bytes initial = LOCKSTEP_TRY(readInitialMemory());
    for (size_t index = 0; index < calls.size(); ++index) {
      process_->renewLimits();
      Outcome outcome{.memory = initial};
      LOCKSTEP_TRY(readOutcome(resultSize(calls[index]), outcome));
      if (!sink(index, outcome)) {
        return {};
      }
    }
    LOCKSTEP_TRY(expectLine("end"));
    process_->finish();
    return {};
  }

  std::expected<Bytes, Failure> readInitialMemory() {
    Bytes memory;
    for (const GlobalExtent &extent : layout_) {
      const std::string line = LOCKSTEP_TRY(nextLine());
      const std::optional<Reply> reply = parseReply(line);
      if (!reply || reply->word != "holds" || reply->bytes.size() != extent.size) {
        return std::unexpected(unreadable(line));
      }
      memory.insert(memory.end(), reply->bytes.begin(), reply->bytes.end());
    }
    return memory;
  }

  Step readOutcome(uint32_t resultSize, Outcome &outcome) {
    while (true) {
      const std::string line = LOCKSTEP_TRY(nextLine());
      auto [word, number, bytes] = parseReply(line).value_or(Reply{});
      if (word == "done" && bytes.size() == resultSize) {
        outcome.results = std::move(bytes);
        return {};
      }
      if (word == "print") {
        outcome.output.append(bytes.begin(), bytes.end());
      } else if (word == "exit") {
        outcome.exits.push_back(
            {number, std::move(bytes), static_cast<uint32_t>(outcome.output.size())});
      } else if (word == "changed" && number < layout_.size() &&
                 bytes.size() == layout_[number].size) {
        std::ranges::copy(bytes, outcome.memory.begin() + layout_[number].position);
      } else {
        return std::unexpected(unreadable(line));
      }
    }
  }

  Step expectLine(std::string_view expected) {
    const std::string line = LOCKSTEP_TRY(nextLine());
    return line == expected ? Step() : std::unexpected(unreadable(line));
  }

  std::expected<std::string, Failure> nextLine() {
    if (std::optional<std::string> line = process_->readLine()) {
      return *std::move(line);
    }
    const Ending ending = process_->finish();
    return std::unexpected(runFailure({ending, process_->errors()}));
  }

  Failure runFailure(const Completion &completion) const {
    const Failure asCompiler =
        toolchain_.compileFailure(toolchain_.file().run, completion, work_.path());
    // A compiler that works a function at a time may refuse one this late.
    if (asCompiler.kind == Failure::Kind::Unsupported && !toolchain_.file().refusals.empty()) {
      return asCompiler;
    }
    return {completion.ending.kind == Ending::Kind::Hung ? Failure::Kind::RunHang
                                                         : Failure::Kind::RunCrash,
            toolchain_.describe(completion, work_.path())};
  }

  static Failure unreadable(llvm::StringRef line) {
    std::string message = "unreadable output: ";
    llvm::raw_string_ostream stream(message);
    llvm::printEscapedString(line.take_front(kLongestQuote), stream);
    return {Failure::Kind::RunCrash, message};
  }

  const Toolchain &toolchain_;
  const Module &module_;
  DrivenModule driven_;
  std::vector<GlobalExtent> layout_;
  WorkFolder work_;
  bool fellBack_;
  std::optional<Process> process_;
  std::optional<Failure> startFailure_;
  std::vector<uint64_t> table_;
  Addresses addresses_;
};

} // namespace

std::expected<std::unique_ptr<Artifact>, Failure> startDriver(const Toolchain &toolchain,
                                                              const Case &subject,
                                                              DrivenModule driven, WorkFolder work,
                                                              bool fellBack) {
  auto artifact = std::make_unique<CommandArtifact>(toolchain, subject, std::move(driven),
                                                    std::move(work), fellBack);
  if (const Step started = artifact->start(); !started) {
    const Failure::Kind kind = started.error().kind;
    if (kind != Failure::Kind::RunCrash && kind != Failure::Kind::RunHang) {
      return std::unexpected(started.error());
    }
    artifact->failFirstCall(started.error());
  }
  return artifact;
}

} // namespace lockstep::oracle
