"""What the library's functions share.

A function `checks` its arguments, and looks at their memory through `views` and `batches`. It then either
hands one of its `plans` to `delivery`, or chooses among `engines`, whose kernels come by way of `loading`.
`copies` bring arrays to the layouts that those need, such as AMD's `pieces`. `parts`, `outer_products` and
`block_products` are code for the device.
"""
