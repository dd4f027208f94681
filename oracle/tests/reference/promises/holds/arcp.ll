; run: @f(3.0, 0.5) == 1.5
define float @f(float %x, float %y) {
  %r = fmul arcp float %x, %y
  ret float %r
}
