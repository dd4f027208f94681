; lockstep 1
; language: llvm
; The bits of a converted i1 are taken to be above zero.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: instcombine
; cause: the bits of a converted mask are compared wrongly
; run: @f(0) == 1

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i1 @f(i1 %0) {
  %2 = sitofp i1 %0 to float
  %3 = bitcast float %2 to i32
  %4 = icmp sle i32 %3, 0
  ret i1 %4
}
