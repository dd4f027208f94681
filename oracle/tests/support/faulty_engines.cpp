#include "oracle/tests/support/faulty_engines.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/engines/shared/in_process.h"
#include "oracle/engines/shared/step_counter.h"
#include "oracle/tests/support/atomic_faults.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

namespace lockstep::oracle {
namespace {

void foldWrongly(const Site &site) {
  const Value x = site.body.operand(site.value, 0);
  const Value y = site.body.operand(site.value, 1);
  if (site.body.isConstant(x) && site.body.isConstant(y) && site.body.type(x).isScalar()) {
    site.body.setOperand(site.value, 1,
                         site.body.constant(site.body.type(y), site.body.bits(y) + 1));
    site.become(Op::Add);
  }
}

void dropNot(const Site &site) {
  if (Details details = site.body.details(site.value); details.rmw == RmwOp::Nand) {
    details.rmw = RmwOp::And;
    site.body.setDetails(site.value, details);
  }
}

void swapOperands(const Site &site) {
  const std::array swapped{site.body.operand(site.value, 1), site.body.operand(site.value, 0)};
  site.body.setOperands(site.value, swapped);
  site.become(Op::Sub);
}

void orConstant(const Site &site) {
  if (site.body.isConstant(site.body.operand(site.value, 1))) {
    site.become(Op::Or);
  }
}

void spin(const Site & /*site*/) {
  const volatile bool done = false;
  while (!done) {
  }
}

void storeToNowhere(const Site &site) {
  site.insert(Op::Store, {site.body.constant(kI8, 0), site.body.constant(kPtr, 0)},
              {.flags = kVolatile, .alignment = 1});
}

/// The rest of the block stays reachable, so that the function stays valid.
void loopForever(const Site &site) {
  ir::Body &body = site.body;
  const Block before = body.blockOf(site.value);
  const Block after = body.splitBefore(site.pastPhis());
  const Block loop = body.createBlock();
  body.append(before, body.create(Op::Br, {}, {}, {}, std::array{loop}));
  body.append(loop, body.create(Op::Fence, {}, {}, {.ordering = Ordering::SeqCst}));
  body.append(loop, body.create(Op::CondBr, {}, std::array{body.constant(kI1, 1)}, {},
                                std::array{loop, after}));
}

void clobberRegister(const Site &site) {
  site.module.setPinnedRegisters(std::max(site.module.pinnedRegisters(), 1U));
  site.insert(Op::PinnedStore, {site.body.constant(kI64, 1)}, {});
}

struct Fault {
  std::string_view name;
  Op op;
  /// Null for `unsupported`.
  void (*strike)(const Site &site);
  bool takesOp = false;
  bool isStep = true;
};

constexpr auto kFaults = std::to_array<Fault>({
    {"fold", Op::Add, foldWrongly},
    {"overflow", Op::SAddOverflow, [](const Site &site) { site.become(Op::UAddOverflow); }},
    {"nand", Op::AtomicRmw, dropNot},
    {"sub-swap", Op::Sub, swapOperands},
    {"ashr", Op::AShr, [](const Site &site) { site.become(Op::LShr); }},
    {"smin", Op::SMin, [](const Site &site) { site.become(Op::UMin); }},
    {"xor-const", Op::Xor, orConstant},
    {"icmp-slt", Op::ICmp,
     [](const Site &site) { site.replacePredicate(Predicate::Slt, Predicate::Sle); }},
    {"icmp-ugt", Op::ICmp,
     [](const Site &site) { site.replacePredicate(Predicate::Ugt, Predicate::Sgt); }},
    {"cas-once", Op::AtomicRmw, compareAndSwapOnce},
    {"cas-stale", Op::AtomicRmw, retryWithStaleValue},
    {"load-op-store", Op::AtomicRmw, loadThenStore},
    {"wide-update", Op::AtomicRmw, updateWiderUnlocked},
    {"wide-store", Op::AtomicStore, updateWiderUnlocked},
    {"weak-store", Op::AtomicStore, weakenStore},
    {"no-fence", Op::Fence, [](const Site &site) { site.body.remove(site.value); }},
    {"split-load", Op::AtomicLoad, loadInHalves},
    {"hoist-load", Op::AtomicLoad, hoistLoad},
    {"compiler-crash", Op::Mul, [](const Site &) { std::raise(SIGSEGV); }, true},
    {"compiler-hang", Op::Mul, spin, true},
    {"run-crash", Op::Mul, storeToNowhere, true},
    {"run-hang", Op::Mul, loopForever, true},
    {"clobber", Op::Mul, clobberRegister, true, false},
    {"unsupported", Op::Mul, nullptr, true, false},
});

std::vector<Site> sitesOf(Module &module, Op op) {
  std::vector<Site> sites;
  for (const FunctionId function : ir::functionsOf(module)) {
    if (module.function(function).name.starts_with(kHarnessPrefix)) {
      continue;
    }
    ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      for (const Value value : body.instructions(block)) {
        if (body.op(value) == op) {
          sites.push_back({module, body, value});
        }
      }
    }
  }
  return sites;
}

class FaultyEngine final : public InProcessEngine {
public:
  FaultyEngine(EngineInfo info, std::unique_ptr<Engine> base, std::vector<Fault> faults,
               bool unlocks)
      : info_(std::move(info)), base_(std::move(base)), faults_(std::move(faults)),
        unlocks_(unlocks) {}

  const EngineInfo &info() const override { return info_; }

  std::expected<std::unique_ptr<LoadedCode>, Failure> load(const Module &module,
                                                           const SymbolResolver &resolve,
                                                           const CompileRequest &request) override {
    Module edited = module;
    // All are found first, so that no fault strikes what another has made.
    std::vector<std::vector<Site>> sites;
    sites.reserve(faults_.size());
    for (const Fault &fault : faults_) {
      sites.push_back(sitesOf(edited, fault.op));
    }
    StepCounter steps(request);
    for (size_t index = 0; index < faults_.size(); ++index) {
      const Fault &fault = faults_[index];
      if (fault.strike == nullptr && !sites[index].empty()) {
        return std::unexpected(
            Failure{Failure::Kind::Unsupported, fmt::format("cannot do {}", ir::nameOf(fault.op))});
      }
      if (!fault.isStep || steps.take(fault.name)) {
        std::ranges::for_each(sites[index], fault.strike);
      }
    }
    auto code = base_->codeLoader()->load(edited, resolve, steps.remainder());
    if (code && unlocks_) {
      removeLockPrefixes(edited, **code);
    }
    return code;
  }

private:
  EngineInfo info_;
  std::unique_ptr<Engine> base_;
  std::vector<Fault> faults_;
  bool unlocks_;
};

Result<Fault> parseFault(const EngineSpec::Option &option) {
  const auto *const known = std::ranges::find(kFaults, option.key, &Fault::name);
  if (known == kFaults.end()) {
    return fail(fmt::format("faulty has no option '{}'", option.key));
  }
  Fault fault = *known;
  if (!option.value.empty()) {
    const std::optional<Op> op = ir::findOp(option.value);
    if (!op || !fault.takesOp) {
      return fail(fmt::format("{} cannot strike '{}'", option.key, option.value));
    }
    fault.op = *op;
  }
  return fault;
}

Result<std::unique_ptr<Engine>> createFaulty(const EngineSpec &spec) {
  std::string baseSpec = "native:O0";
  std::string family = "faulty";
  bool stepless = false;
  bool unlocks = false;
  std::vector<Fault> faults;
  for (const EngineSpec::Option &option : spec.options) {
    if (option.key == "base") {
      baseSpec = llvm::StringRef(option.value).ltrim('[').rtrim(']');
    } else if (option.key == "family") {
      family = option.value;
    } else if (option.key == "codegen") {
      stepless = true;
    } else if (option.key == "no-lock") {
      unlocks = true;
    } else {
      faults.push_back(LOCKSTEP_TRY(parseFault(option)));
    }
  }
  for (Fault &fault : faults) {
    fault.isStep = fault.isStep && !stepless;
  }
  std::unique_ptr<Engine> base = LOCKSTEP_TRY(EngineRegistry::builtIn().create(baseSpec));
  EngineInfo info = base->info();
  info.spec = spec.text;
  info.family = family;
  info.variants = {baseSpec};
  return std::make_unique<FaultyEngine>(std::move(info), std::move(base), std::move(faults),
                                        unlocks);
}

} // namespace

EngineRegistry faultyRegistry() {
  EngineRegistry registry = EngineRegistry::builtIn();
  registry.add({.name = "faulty",
                .summary = "another engine with bugs put in",
                .options = "see faulty_engines.h",
                .create = createFaulty});
  return registry;
}

} // namespace lockstep::oracle
