"""Exact odds, worked out from the same graph of nodes that a roll runs. It knows nothing of terms.

weights   a distribution: a dict from each possible value to a whole number. It is never changed once it is made
figure    a value that the request alone decides, and that dice then meet. Stage one works the figures out
risk      a node that fails just when another does, and does as little else as it can
stream    a list of dice that is taken one item at a time
fold      one thing that is gathered over the passes of a loop or the dice of a pool, such as a sum
cut       some nodes whose values are tried in turn, because the rest falls into independent parts once they are known
part      a compiled function from known values to weights. Stage two is made of parts
"""
