; lockstep 1
; language: llvm
; An atomic load of a whole vector that is not aligned cannot be selected.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @mutant2(), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@wide18 = dso_local global <8 x i16> zeroinitializer, align 16

define dso_local fastcc void @mutant2() {
  %1 = load atomic volatile <8 x i16>, ptr @wide18 seq_cst, align 1
  ret void
}
