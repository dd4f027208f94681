; lockstep 1
; language: llvm
; An address is replaced by one with the same offset, whose product wraps under nusw.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: early-cse
; run: @f1(@g4) == @g4+-4, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g4 = dso_local global [1 x float] zeroinitializer, align 16

define dso_local ptr @f1(ptr %0) {
  %2 = getelementptr nusw [4 x i8], ptr %0, i64 9223372036854775807
  %3 = getelementptr nusw [4 x i8], ptr %0, i64 -1
  %4 = select i1 false, ptr %2, ptr %3
  ret ptr %4
}
