; lockstep 1
; language: llvm
; The maximum of two fp128 leaves a comparison of i128 that cannot be selected.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0, 0) == 0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local fp128 @f(fp128 %0, fp128 %1) {
  %3 = call fp128 @llvm.maximum.f128(fp128 %0, fp128 %1)
  ret fp128 %3
}

declare fp128 @llvm.maximum.f128(fp128, fp128)
