package rebalancing

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func computeTimestamp(day, hour, minute int) int64 {
	return time.Date(2024, 3, day, hour, minute, 0, 0, time.UTC).Unix()
}

func TestOperatorsLayoutsGiveTheSameTrips(t *testing.T) {
	expected := []Trip{{0, 1, computeTimestamp(2, 8, 5), computeTimestamp(2, 8, 20)}, {1, 0, computeTimestamp(13, 23, 50), computeTimestamp(14, 0, 10)}}
	for name, text := range map[string]string{
		"iso":       "ride_id,started_at,ended_at,start_station_name,start_station_id,end_station_name,end_station_id\nx,2024-03-02 08:05:00.123,2024-03-02 08:20:00,A,1,B,2\ny,2024-03-13T23:50:00Z,2024-03-14T00:10:00Z,B,2,A,1",
		"american":  "Starttime,Stoptime,From station id,To station id\n3/2/2024 8:05 AM,3/2/2024 8:20 AM,1,2000.0\n3/13/24 11:50 PM,3/14/24 12:10 AM,\"2,000\",1.0",
		"british":   "Rental Id,End Date,EndStation Id,Start Date,StartStation Id\n7,02/03/2024 08:20,2,02/03/2024 08:05,1\n8,14/03/2024 00:10,1,13/03/2024 23:50,2",
		"bare":      "Departure;Return;Departure station id;Return station id\r\n02.03.2024 08:05;02.03.2024 08:20;1;2\r\n13.03.2024 23:50;14.03.2024 00:10;2;1\r\n",
		"one date":  "date,start_time,end_time,from,to\n2024-03-02,08:05,08:20,A,B\n2024-03-13,23:50,00:10,B,A",
		"durations": "start_time,duration_minutes,origin,destination\n2 Mar 2024 08:05,15,A,B\n\"March 13, 2024 23:50\",20,B,A",
		"dockless":  "StartDate,StartTime,EndDate,EndTime,StartLatitude,StartLongitude,EndLatitude,EndLongitude\n2024-03-02,08:05,2024-03-02,08:20,38.2001,-85.7,38.3,-85.7\n2024-03-13,23:50,2024-03-14,00:10,38.3,-85.7,38.2002,-85.7",
	} {
		if got, err := ReadTrips("trips.csv", []byte(text), nil, Layout{}); err != nil || !reflect.DeepEqual(got.Trips, expected) || len(got.Stations) != 2 {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestALayoutSaysWhatTheFileCannot(t *testing.T) {
	got, err := ReadTrips("trips.csv", []byte("wann,von,nach\n02/03/2024 08:05,A,B\n04/03/2024 02:00,B,A"), nil, Layout{
		Columns: map[string]string{"start_time": "wann", "start_station": "von", "end_station": "nach"}, Dates: DayFirst, DayStartHour: 4,
	})
	if expected := []Trip{{0, 1, computeTimestamp(2, 4, 5), computeTimestamp(2, 4, 5)}, {1, 0, computeTimestamp(3, 22, 0), computeTimestamp(3, 22, 0)}}; err != nil || !reflect.DeepEqual(got.Trips, expected) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadTripsNameThePositionAndCause(t *testing.T) {
	const header = "start_time,from,to\n2024-03-02 08:05,A,B\n"
	for text, expected := range map[string][2]string{
		header + "soon,A,B":                                   {"trips.csv:3", "not a date"},
		header + "2024-02-30 08:05,A,B":                       {"trips.csv:3", "no such date"},
		header + "01/02/2024 8:05,A,B\n03/02/2024 8:05,A,B":   {"trips.csv:3", "game.dates"},
		"start_time,from\n2024-03-02 08:05,A":                 {"trips.csv", "end_station"},
		"from,to\nA,B":                                        {"trips.csv", "start_time"},
		"start_time,duration,from,to\n2024-03-02 08:05,9,A,B": {"trips.csv", "no unit"},
	} {
		if _, err := ReadTrips("trips.csv", []byte(text), nil, Layout{}); err == nil || !strings.Contains(err.Error(), expected[0]) || !strings.Contains(err.Error(), expected[1]) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestDocklessTripsGoToListedStationsWithinReach(t *testing.T) {
	stations, _, err := ReadStations("hubs.csv", []byte("name,lat,lon\nnorth,38.3,-85.7\nsouth,38.2,-85.7"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := ReadTrips("trips.csv", []byte("started_at,start_lat,start_lng,end_lat,end_lng\n2024-03-02,38.202,-85.702,38.299,-85.7\n2024-03-02,38.25,-85.7,,"), stations, Layout{})
	if day := computeTimestamp(2, 0, 0); err != nil || len(got.Stations) != 2 || !reflect.DeepEqual(got.Trips, []Trip{{1, 0, day, day}, {2, UnknownLocation, day, day}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
