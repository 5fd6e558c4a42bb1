# Drivers with different values of time choose between a toll lane and a free road
#
# Times are in minutes, tolls in dollars, and values of time in dollars a minute. Compare with:
#   settle solve toll-lane
game:
  type: routing
  network: |
    from,to,capacity,length,time,B,power,toll
    1,2,1500,12,10,1,1,3
    1,3,3000,7,6,1,1,0
    3,2,3000,7,6,1,1,0
  trips: |
    from,to,trips
    1,2,4000
  classes:
    - {name: business, share: 0.2, value_of_time: 1}
    - {name: commuter, share: 0.7, value_of_time: 0.5}
    - {name: truck, share: 0.1, pce: 2.5, value_of_time: 0.2}
  skims: true
  select_link: [1, 2]
until: 1e-10
