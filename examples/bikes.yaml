# Three trucks learn which stations of a bike-sharing system to fill each night
#
# The town and its four days of trips are made up, and the days repeat. For an operator's own records:
#   settle run bikes --set game.trips=rentals.csv --set game.stations=stations.csv
game:
  type: rebalancing
  trucks: 3
  bikes: 3
  reward: marginal
  stations: |
    name,latitude,longitude
    Station,51.5010,4.2010
    Market,51.5052,4.2085
    College,51.5110,4.1960
    Harbour,51.4955,4.2190
    Hospital,51.5125,4.2150
    Flats,51.4940,4.1905
    Park,51.5180,4.2040
    Works,51.5030,4.2290
    Village,51.5190,4.2260
    Beach,51.4900,4.2080
  trips: |
    date,start_time,end_time,start_station,end_station
    2026-05-04,07:44,07:51,Station,College
    2026-05-04,08:48,08:58,Market,Park
    2026-05-04,09:48,09:58,Station,Market
    2026-05-04,11:42,11:50,Station,Harbour
    2026-05-04,11:46,11:53,Station,Market
    2026-05-04,11:47,12:01,Station,Harbour
    2026-05-04,11:56,12:14,Station,Harbour
    2026-05-04,12:51,12:59,Harbour,College
    2026-05-04,13:21,13:28,Station,Works
    2026-05-04,13:37,13:51,Park,College
    2026-05-04,14:02,14:22,Beach,Market
    2026-05-04,14:21,14:34,Market,Harbour
    2026-05-04,15:10,15:18,Market,Hospital
    2026-05-04,15:40,15:49,Village,Works
    2026-05-04,15:52,16:06,Beach,Station
    2026-05-04,16:20,16:39,Village,Park
    2026-05-04,16:46,17:03,Station,Works
    2026-05-04,17:56,18:14,Station,Works
    2026-05-05,07:09,07:20,Village,College
    2026-05-05,08:03,08:09,Village,Market
    2026-05-05,08:03,08:20,Station,College
    2026-05-05,09:33,09:48,Flats,Harbour
    2026-05-05,09:36,09:54,Market,College
    2026-05-05,10:01,10:11,Station,College
    2026-05-05,10:16,10:36,Flats,Market
    2026-05-05,10:25,10:38,Flats,College
    2026-05-05,10:32,10:44,Hospital,College
    2026-05-05,11:15,11:26,Station,College
    2026-05-05,12:34,12:40,Village,Hospital
    2026-05-05,13:11,13:21,Station,Market
    2026-05-05,13:30,13:45,College,Market
    2026-05-05,15:23,15:29,Station,College
    2026-05-05,16:01,16:11,Beach,Market
    2026-05-05,17:30,17:49,Station,Flats
    2026-05-05,17:35,17:51,Flats,Works
    2026-05-05,17:49,18:03,Market,Harbour
    2026-05-05,18:54,19:01,College,Station
    2026-05-06,07:13,07:28,Station,Works
    2026-05-06,07:41,07:54,Village,Hospital
    2026-05-06,08:01,08:20,Flats,Market
    2026-05-06,09:45,10:01,Station,Village
    2026-05-06,10:40,10:53,Market,Works
    2026-05-06,10:43,11:01,Flats,Works
    2026-05-06,11:27,11:35,Flats,College
    2026-05-06,11:34,11:45,Market,Park
    2026-05-06,11:46,12:02,Village,Station
    2026-05-06,12:03,12:19,Village,Market
    2026-05-06,12:22,12:37,Market,Works
    2026-05-06,12:22,12:41,College,Works
    2026-05-06,13:30,13:50,Village,Market
    2026-05-06,15:58,16:07,Station,Market
    2026-05-06,16:42,16:55,Station,Harbour
    2026-05-06,16:46,17:06,Market,College
    2026-05-06,17:34,17:42,Flats,Station
    2026-05-06,18:08,18:24,Station,Harbour
    2026-05-07,07:35,07:52,Harbour,Station
    2026-05-07,08:21,08:39,Flats,Station
    2026-05-07,08:53,09:06,Flats,Market
    2026-05-07,09:01,09:19,Village,College
    2026-05-07,09:46,09:54,Hospital,College
    2026-05-07,09:52,09:58,Hospital,Works
    2026-05-07,11:23,11:38,Flats,College
    2026-05-07,12:00,12:11,Harbour,College
    2026-05-07,12:04,12:23,Village,Works
    2026-05-07,12:18,12:30,Market,Park
    2026-05-07,12:20,12:34,Flats,Harbour
    2026-05-07,12:46,12:56,Flats,College
    2026-05-07,13:14,13:28,Station,Works
    2026-05-07,13:49,13:56,Station,College
    2026-05-07,14:34,14:41,Beach,College
    2026-05-07,15:02,15:22,Market,Works
    2026-05-07,15:58,16:05,Flats,Harbour
    2026-05-07,16:16,16:29,Market,Station
    2026-05-07,16:41,16:51,Village,College
    2026-05-07,17:41,17:47,Station,Market
    2026-05-07,17:52,18:02,Flats,Works
replicates: 10
