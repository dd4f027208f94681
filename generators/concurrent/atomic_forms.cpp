#include "generators/concurrent/atomic_forms.h"

#include "backend/ir/op_table.h"
#include "generators/concurrent/form_writer.h"
#include "generators/promise/promises.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <array>
#include <optional>

namespace lockstep::generators {
namespace {

using Use = AtomicForm::Use;

constexpr std::array kTypes{kI8, kI16, kI32, kI64, kI128, kF16, kF32, kF64, kPtr};

/// Indexed by `Use`.
constexpr auto kUseNames = std::to_array<std::string_view>(
    {"unused", "returned", "tested", "single bit", "constant one", "neutral", "before a load",
     "after a store", "acquiring", "acquiring, unused", "before a fence", "releasing",
     "releasing, unused"});
static_assert(kUseNames.size() == static_cast<size_t>(Use::ReleasingUnused) + 1);

constexpr std::array kLlvmIntegerOps{"uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"};
constexpr std::array kLlvmFloatOps{"fmaximum", "fminimum"};
constexpr std::string_view kWeak = "weak";

bool acquires(Ordering ordering) {
  return ordering == Ordering::Acquire || ordering >= Ordering::AcqRel;
}

bool applies(const AtomicForm &form) {
  const RmwOp rmw = form.details.rmw;
  const bool isSeqCst = form.details.ordering == Ordering::SeqCst;
  const bool isUpdate = form.op == Op::AtomicRmw || form.op == Op::CmpXchg;
  const bool readAcquires =
      acquires(form.details.ordering) || acquires(form.details.failureOrdering);
  const bool releases = form.details.ordering >= Ordering::Release && form.op != Op::AtomicLoad;
  switch (form.use) {
  case Use::Unused:
    return form.op != Op::AtomicLoad && form.op != Op::Fence;
  case Use::Returned:
    return form.op != Op::AtomicStore && form.op != Op::Fence;
  case Use::Tested:
    return form.op == Op::CmpXchg || flagSettingOp(rmw);
  case Use::SingleBit:
    return rmw == RmwOp::And || rmw == RmwOp::Or || rmw == RmwOp::Xor;
  case Use::ConstantOne:
    return rmw == RmwOp::Add || rmw == RmwOp::Sub;
  case Use::Neutral:
    return flagSettingOp(rmw).has_value();
  case Use::BeforeLoad:
  case Use::AfterStore:
    // A comparison that fails is only as strong as its second ordering.
    return isSeqCst &&
           (form.op != Op::CmpXchg || form.details.failureOrdering == Ordering::SeqCst) &&
           form.op != (form.use == Use::BeforeLoad ? Op::AtomicLoad : Op::AtomicStore);
  case Use::Acquiring:
    return readAcquires && form.op != Op::AtomicStore;
  case Use::AcquiringUnused:
    return readAcquires && isUpdate;
  case Use::BeforeFence:
    return !readAcquires && isUpdate;
  case Use::Releasing:
    return releases && isUpdate;
  case Use::ReleasingUnused:
    return releases;
  }
  return false;
}

bool takesType(Op op, RmwOp rmw, Type type) {
  if (op == Op::AtomicRmw && rmw != RmwOp::Xchg) {
    return ir::isFloatRmw(rmw) ? type.isFloat() : type.isInteger();
  }
  return op != Op::CmpXchg || !type.isFloat();
}

std::vector<Details> detailsFor(Op op) {
  std::vector<Details> all;
  for (const Ordering ordering : ir::orderingsFor(op)) {
    if (op == Op::AtomicRmw) {
      for (const RmwOp rmw : ir::rmwOps()) {
        all.push_back({.rmw = rmw, .ordering = ordering});
      }
    } else if (op == Op::CmpXchg) {
      for (const Ordering failure : ir::failureOrderings()) {
        all.push_back({.ordering = ordering, .failureOrdering = failure});
      }
    } else {
      all.push_back({.ordering = ordering});
    }
  }
  return all;
}

std::vector<AtomicForm> usesOf(AtomicForm form) {
  std::vector<AtomicForm> forms;
  for (size_t use = 0; use < kUseNames.size(); ++use) {
    form.use = static_cast<Use>(use);
    if (applies(form)) {
      forms.push_back(form);
    }
  }
  return forms;
}

/// Nothing if the linked LLVM lacks it.
std::optional<llvm::AtomicRMWInst::BinOp> llvmUpdateNamed(std::string_view name) {
  using Update = llvm::AtomicRMWInst;
  for (unsigned number = Update::FIRST_BINOP; number <= Update::LAST_BINOP; ++number) {
    if (Update::getOperationName(static_cast<Update::BinOp>(number)) == llvm::StringRef(name)) {
      return static_cast<Update::BinOp>(number);
    }
  }
  return std::nullopt;
}

/// Each is written as the op that it is most like, and then changed.
std::vector<std::string_view> llvmWordsFor(const AtomicForm &form) {
  std::vector<std::string_view> words;
  if (form.details.rmw == RmwOp::UMax) {
    llvm::append_range(words, kLlvmIntegerOps);
  } else if (form.details.rmw == RmwOp::FMax) {
    llvm::append_range(words, kLlvmFloatOps);
  }
  std::erase_if(words, [](std::string_view word) { return !llvmUpdateNamed(word); });
  if (form.op == Op::CmpXchg && form.type.isInteger()) {
    words.push_back(kWeak);
  }
  return words;
}

void applyLlvmWord(std::string_view word, llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
      if (auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
        exchange->setWeak(true);
      } else if (update != nullptr && update->getOperation() != llvm::AtomicRMWInst::Xchg) {
        update->setOperation(*llvmUpdateNamed(word));
      }
    }
  }
}

} // namespace

std::vector<AtomicForm> allAtomicForms() {
  std::vector<AtomicForm> forms;
  // These come last, as the others can be compiled together.
  std::vector<AtomicForm> inLlvm;
  for (const Op op : {Op::AtomicLoad, Op::AtomicStore, Op::AtomicRmw, Op::CmpXchg, Op::Fence}) {
    for (const Details &details : detailsFor(op)) {
      for (const Type type : kTypes) {
        if (!takesType(op, details.rmw, type)) {
          continue;
        }
        AtomicForm form{op, type, details};
        llvm::append_range(forms, usesOf(form));
        for (const std::string_view word : llvmWordsFor(form)) {
          form.llvmWord = word;
          inLlvm.push_back(form);
        }
      }
    }
  }
  llvm::append_range(forms, inLlvm);
  return forms;
}

std::string nameOf(const AtomicForm &form) {
  std::string name(ir::nameOf(form.op));
  if (!form.llvmWord.empty()) {
    name += fmt::format(" {}", form.llvmWord);
  } else if (form.op == Op::AtomicRmw) {
    name += fmt::format(" {}", ir::nameOf(form.details.rmw));
  }
  name += fmt::format(" {} {}", toString(form.type), ir::nameOf(form.details.ordering));
  if (form.op == Op::CmpXchg) {
    name += fmt::format(" {}", ir::nameOf(form.details.failureOrdering));
  }
  return fmt::format("{}, {}", name,
                     form.llvmWord.empty() ? kUseNames[static_cast<size_t>(form.use)]
                                           : "every use");
}

oracle::Case caseFor(const AtomicForm &form) {
  if (form.llvmWord.empty()) {
    return writeForms({&form, 1});
  }
  const auto edit = [&](llvm::Module &module) { applyLlvmWord(form.llvmWord, module); };
  return liftToLlvm(writeForms(usesOf(form)), edit).value();
}

} // namespace lockstep::generators
