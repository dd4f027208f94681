; rejected: nsz
; promise: nsz
; run: @f(0.0)
define i1 @f(float %x) {
  %y = fmul nsz float %x, 2.0
  %bits = bitcast float %y to i32
  %r = icmp slt i32 %bits, 0
  ret i1 %r
}
