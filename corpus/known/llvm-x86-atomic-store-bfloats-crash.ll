; lockstep 1
; language: llvm
; As llvm-x86-atomic-store-short-vector-crash, for a vector that is split.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; cause: an atomic store of a vector
; run: @f(0, 0, @out), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@out = dso_local global [2 x i64] zeroinitializer, align 16

define dso_local void @f(<2 x bfloat> %0, ptr %1) {
  store atomic <2 x bfloat> %0, ptr %1 unordered, align 16
  ret void
}
