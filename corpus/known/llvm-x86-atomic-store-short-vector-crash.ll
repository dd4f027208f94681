; lockstep 1
; language: llvm
; The type legaliser cannot widen an atomic store of a short vector.
; known: llvm:O0
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; cause: an atomic store of a vector
; run: @f(<0, 0>), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@out = dso_local global [1 x i64] zeroinitializer, align 16

define dso_local void @f(<2 x i32> %0) {
  store atomic <2 x i32> %0, ptr @out seq_cst, align 8
  ret void
}
