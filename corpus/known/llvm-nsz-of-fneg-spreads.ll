; lockstep 1
; language: llvm
; The nsz of an fneg is taken to hold for the fadd that uses it.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: gvn
; run: @f(0, 0, @g4, 0.0), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g4 = dso_local global [3 x float] zeroinitializer, align 16

define dso_local void @f(i32 %0, i1 %1, ptr %2, float %3) {
  br label %5

5:
  %6 = phi i32 [ 0, %4 ], [ %0, %5 ]
  %7 = uitofp i32 %6 to float
  %8 = fsub float %3, %7
  %9 = fneg nsz float %8
  %10 = fadd float %9, %7
  store float %10, ptr %2, align 4
  br i1 %1, label %5, label %11

11:
  ret void
}
