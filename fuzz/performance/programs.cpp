#include "fuzz/performance/programs.h"

#include "fuzz/store/embedded_files.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <random>

namespace lockstep::fuzz {
namespace {

constexpr size_t kLargeInstructions = 5000;

/// Calls the large function often enough that branch history cannot hold all its paths.
constexpr std::string_view kDriver = R"(
; run: @main(64)
@state = global [64 x i64] zeroinitializer, align 8

define void @main(i64 %times) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  call void @large(ptr @state, i64 %i)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %times
  br.if i1 %more, label %loop, label %done
done:
  ret
}
)";

/// Writes one function such as a tracing JIT or an unrolled cipher gives: a dozen variables, which
/// arithmetic, loads and stores update in no pattern. No value is dead.
class LargeFunction {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must get the same function.
  explicit LargeFunction(bool branchy) {
    for (size_t index = 0; index < variables_.size(); ++index) {
      variables_[index] = emit("add i64 {}, %salt", emit("load i64, ptr {}", cell(index)));
    }
    while (instructions_ + (2 * variables_.size()) < kLargeInstructions) {
      const size_t index = below(variables_.size());
      variables_[index] = branchy && below(3) == 0 ? choice(index) : statement(index);
    }
    for (size_t index = 0; index < variables_.size(); ++index) {
      append(fmt::format("store i64 {}, ptr {}", variables_[index], cell(index)));
    }
  }

  std::string text() const {
    return fmt::format(
        "{}\ndefine void @large(ptr %state, i64 %salt) noinline {{\nentry:\n{}  ret\n}}\n", kDriver,
        body_);
  }

private:
  static constexpr size_t kVariables = 12;
  static constexpr size_t kCells = 64;
  static constexpr size_t kBits = 64;

  size_t below(size_t limit) { return random_() % limit; }

  void append(const std::string &instruction) {
    body_ += "  " + instruction + "\n";
    ++instructions_;
  }

  /// Arguments are evaluated in no fixed order, so at most one of them may emit or draw.
  template <typename... Arguments>
  std::string emit(fmt::format_string<const Arguments &...> pattern,
                   const Arguments &...arguments) {
    std::string name = fmt::format("%v{}", instructions_);
    append(name + " = " + fmt::format(pattern, arguments...));
    return name;
  }

  std::string cell(size_t index) {
    return emit("ptradd inbounds ptr %state, i64 {}, scale 8", index);
  }
  std::string spareCell() { return cell(kVariables + below(kCells - kVariables)); }

  std::string otherThan(size_t index) {
    return variables_[(index + 1 + below(kVariables - 1)) % kVariables];
  }

  /// A new value for a variable. Each kind loses no bit of the old one, so values stay varied.
  std::string statement(size_t index) {
    enum class Kind : uint8_t { Add, Subtract, Multiply, Shift, Mask, Rotate, Load, Store, Count };
    const std::string &x = variables_[index];
    const std::string y = otherThan(index);
    switch (static_cast<Kind>(below(static_cast<size_t>(Kind::Count)))) {
    case Kind::Add:
      return emit("add i64 {}, {}", x, y);
    case Kind::Subtract:
      return emit("sub i64 {}, {}", x, y);
    case Kind::Multiply:
      return emit("mul i64 {}, {}", x, random_() | 1U);
    case Kind::Shift:
      return emit("xor i64 {}, {}", x, emit("lshr i64 {}, {}", y, 1 + below(kBits - 1)));
    case Kind::Mask:
      return emit("add i64 {}, {}", x, emit("or i64 {}, {}", y, random_()));
    case Kind::Rotate:
      return emit("fshl i64 {0}, {0}, {1}", x, 1 + below(kBits - 1));
    case Kind::Load:
      return emit("xor i64 {}, {}", x, emit("load i64, ptr {}", spareCell()));
    default:
      append(fmt::format("store i64 {}, ptr {}", x, spareCell()));
      return emit("xor i64 {}, {}", x, y);
    }
  }

  /// An if and an else. As in real programs, most go the same way most of the time.
  std::string choice(size_t index) {
    constexpr std::array kMasks{1, 15, 63, 255};
    const size_t number = instructions_;
    const int mask = kMasks[below(kMasks.size())];
    const std::string rare =
        emit("icmp eq i64 {}, 0", emit("and i64 {}, {}", otherThan(index), mask));
    append(fmt::format("br.if i1 {0}, label %then{1}, label %else{1}", rare, number));
    const auto arm = [&](std::string_view label) {
      body_ += fmt::format("{}{}:\n", label, number);
      std::string value = statement(index);
      append(fmt::format("br label %join{}", number));
      return value;
    };
    const std::string thenValue = arm("then");
    const std::string elseValue = arm("else");
    body_ += fmt::format("join{}:\n", number);
    return emit("phi i64 [{0}, %then{2}], [{1}, %else{2}]", thenValue, elseValue, number);
  }

  std::minstd_rand random_;
  std::array<std::string, kVariables> variables_;
  std::string body_;
  size_t instructions_ = 0;
};

} // namespace

std::vector<CaseFile> builtInBenchPrograms() {
  std::vector<CaseFile> programs;
  for (const auto &[path, contents] : embeddedBenchFiles()) {
    programs.push_back({std::filesystem::path(path).stem().string(), std::string(contents)});
  }
  programs.push_back({"straight", LargeFunction(/*branchy=*/false).text()});
  programs.push_back({"branchy", LargeFunction(/*branchy=*/true).text()});
  return programs;
}

} // namespace lockstep::fuzz
