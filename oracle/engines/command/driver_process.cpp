#include "oracle/engines/command/driver_process.h"

#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/case/target_images.h"
#include "oracle/formats/harness/driven_module.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

namespace lockstep::oracle {
namespace {

using Step = std::expected<void, Failure>;

constexpr std::string_view kGreeting = "lockstep 1 ";
constexpr std::string_view kCanaryInput = "0123456789abcdef";
constexpr unsigned kHexadecimal = 16;
constexpr size_t kLongestQuote = 80;

std::optional<Bytes> bytesOf(llvm::StringRef digits) {
  std::string bytes;
  if (digits.size() % 2 != 0 || !llvm::tryGetFromHex(digits, bytes)) {
    return std::nullopt;
  }
  return Bytes(bytes.begin(), bytes.end());
}

DriverProcess::Reply parseReply(std::string line) {
  DriverProcess::Reply reply{std::move(line)};
  auto [word, rest] = llvm::StringRef(reply.line).split(' ');
  if ((word == "exit" || word == "changed") &&
      (rest.consumeInteger(kHexadecimal, reply.number) || !rest.consume_front(" "))) {
    return reply;
  }
  if (std::optional<Bytes> bytes = bytesOf(rest)) {
    reply.word = word;
    reply.bytes = *std::move(bytes);
  }
  return reply;
}

/// The same words whatever the case, so that it is one finding.
Failure brokenDriver(Failure cause) {
  if (cause.kind != Failure::Kind::Unsupported && cause.kind != Failure::Kind::Machine) {
    cause.message = "the driver is broken\n" + cause.message;
  }
  return cause;
}

} // namespace

Failure unreadable(std::string_view line) {
  std::string message = "unreadable output: ";
  llvm::raw_string_ostream stream(message);
  llvm::printEscapedString(line.substr(0, kLongestQuote), stream);
  return {Failure::Kind::RunCrash, message};
}

Step DriverProcess::start(ProcessLimits limits) {
  process_.emplace(toolchain_->expand(launch_.command, work_->path()), work_->path(), limits);
  Step started = awaitGreeting();
  if (!started) {
    stop();
  }
  return started;
}

Step DriverProcess::resume() { return process_ ? Step() : start(toolchain_->file().limits); }

Step DriverProcess::finish() {
  process_->closeInput();
  Step ended = expectLine("end");
  if (ended) {
    process_->finish();
  }
  stop();
  return ended;
}

Step DriverProcess::awaitGreeting() {
  std::string noise;
  while (const std::optional<std::string> line = process_->readLine()) {
    if (const size_t position = line->find(kGreeting); position != std::string::npos) {
      // A compiler may warn that it lacks something, and run what it has made all the same.
      if (auto refusal = toolchain_->refusalIn(process_->errors() + noise, work_->path())) {
        return std::unexpected(*std::move(refusal));
      }
      LOCKSTEP_TRY(checkMachine(noise));
      const Step sound = checkCanary(line->substr(position + kGreeting.size()));
      return sound ? sound : std::unexpected(brokenDriver(sound.error()));
    }
    noise += *line + "\n";
  }
  Completion completion{process_->finish()};
  completion.output = process_->errors() + noise;
  const EngineFile &file = toolchain_->file();
  if (!completion.ending.succeeded() &&
      (file.runMayCompile || completion.ending.kind == Ending::Kind::NotStarted)) {
    return std::unexpected(toolchain_->compileFailure(file.run, completion, work_->path()));
  }
  return std::unexpected(brokenDriver(runFailure(completion)));
}

Step DriverProcess::checkMachine(std::string_view noise) const {
  const auto describe = [](const Target &each) {
    return fmt::format("{}-bit {}-endian", each.pointerSize * kBitsPerByte,
                       each.isBigEndian() ? "big" : "little");
  };
  static const llvm::Regex statement("^machine ((32|64)-bit (big|little)-endian)$",
                                     llvm::Regex::Newline);
  llvm::SmallVector<llvm::StringRef> found;
  const std::string machine =
      statement.match(noise, &found) ? found[1].str() : describe(allTargets().front());
  if (machine == describe(target())) {
    return {};
  }
  return std::unexpected(
      Failure{Failure::Kind::Unsupported,
              fmt::format("the program is {}, and {} is not: name its `target` in the engine file",
                          machine, target().name)});
}

Step DriverProcess::checkCanary(const std::string &table) {
  std::optional<Bytes> bytes = bytesOf(table);
  const uint32_t size = kPtr.storeSize();
  if (!bytes || bytes->size() != table_.size() * size) {
    return std::unexpected(unreadable(table));
  }
  reorderValues(*bytes, std::vector(table_.size(), kPtr), target());
  for (uint32_t index = 0; index < table_.size(); ++index) {
    table_[index] = static_cast<uint64_t>(readBits(*bytes, index * size, target().pointerSize));
  }
  send(fmt::format("call {:x} {:x} {}\n", table_.back(), kCanarySize, kCanaryInput));
  return expectLine(fmt::format("done {}", kCanaryInput));
}

Step DriverProcess::expectLine(std::string_view expected) {
  const Reply reply = LOCKSTEP_TRY(nextReply());
  return reply.line == expected ? Step() : std::unexpected(unreadable(reply.line));
}

std::expected<DriverProcess::Reply, Failure> DriverProcess::nextReply() {
  if (std::optional<std::string> line = process_->readLine()) {
    return parseReply(*std::move(line));
  }
  const Ending ending = process_->finish();
  return std::unexpected(runFailure({ending, process_->errors()}));
}

Failure DriverProcess::runFailure(const Completion &completion) const {
  const EngineFile &file = toolchain_->file();
  // A compiler that works a function at a time may refuse one this late.
  if (Failure asCompiler = toolchain_->compileFailure(file.run, completion, work_->path());
      asCompiler.kind == Failure::Kind::Machine ||
      (asCompiler.kind == Failure::Kind::Unsupported && !file.refusals.empty())) {
    return asCompiler;
  }
  const bool hung = completion.ending.kind == Ending::Kind::Hung;
  return {hung ? Failure::Kind::RunHang : Failure::Kind::RunCrash,
          toolchain_->describe(completion, work_->path())};
}

} // namespace lockstep::oracle
