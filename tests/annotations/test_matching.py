from peppa_data.annotations.matching import completed, named_videos
from peppa_data.records import Episode
from peppa_data.runner.cache import fingerprint
from peppa_data.stages.scan import read_listing

EPISODES = {
    "ep_1.json": Episode("e001", 1, "Mr. Owl's Boat"),
    "ep_2.json": Episode("e002", 2, "The Drum"),
    "ep_3.json": Episode("s02e05", 3),
}


def test_videos_are_found_by_title_by_file_name_and_by_code():
    videos = ["S01E09 - Mr Owls Boat.avi", "all/ep_2.mkv", "Show.S02E05.mp4", "Other.mp4"]
    assert named_videos(EPISODES, videos, None) == dict(zip(EPISODES, videos, strict=False))


def test_the_list_gives_paths_by_title_before_number():
    listing = read_listing(
        b"1;The Drum;raw/a.avi\n2;Mr. Owl's Boat;raw/b.avi\n3;Snow;raw/c.avi", "l"
    )
    found = named_videos(EPISODES, ["a.mp4", "b.mp4", "c.mp4"], listing)
    assert found == {"ep_1.json": "b.mp4", "ep_2.json": "a.mp4", "ep_3.json": "c.mp4"}


def test_the_list_fills_in_only_what_the_annotation_lacks():
    listing = read_listing(b"number,title,plot,date\n2,The Drum,Loud,2020-01-31\n3,Snow,,\n", "l")
    drum = completed(Episode("e002", 2, "The drum", "Own"), listing)
    assert (drum.title, drum.plot, str(drum.air_date)) == ("The drum", "Own", "2020-01-31")
    assert completed(EPISODES["ep_3.json"], listing).title == "Snow"


def test_the_number_decides_only_among_rows_with_the_title():
    listing = read_listing(b"number,title,plot\n1,Snow,First\n2,Snow,Second\n3,Rain,Third", "l")
    before = fingerprint(listing)
    plots = [completed(Episode("e", number, "Snow"), listing).plot for number in (1, 2, 3)]
    assert plots == ["First", "Second", None]
    assert fingerprint(listing) == before  # its indexes are no part of a cache key
